//! Text is read as people save it, and written back in the same form.

use std::io::{self, Read};

use ohun_text::{Error, TextReader, TextWriter};

/// Gives one byte at a time, as a slow pipe might.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

fn shout(inputs: &[&[u8]]) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut out = TextWriter::new(&mut bytes);
    for input in inputs {
        out.copy(TextReader::new("story.txt", Trickle(input)), |windows| {
            windows.iter().map(|window| window.text.to_uppercase()).collect()
        })?;
    }
    Ok(bytes)
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn the_form_of_a_file_is_kept() {
    for text in ["", "\n\n", "ọ", "ọ\r\nb\r\n", "ọ\rb\r", "\u{FEFF}", "\u{FEFF}ọ 😀\n"] {
        assert_eq!(shout(&[text.as_bytes()]).unwrap(), text.to_uppercase().as_bytes());
    }
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            shout(&[&utf16("\u{FEFF}ọ 😀\r\n", unit)]).unwrap(),
            utf16("\u{FEFF}Ọ 😀\r\n", unit)
        );
    }
}

#[test]
fn a_second_file_starts_a_line_and_takes_the_first_ones_encoding() {
    let second = utf16("\u{FEFF}ọ\n", u16::to_le_bytes);
    assert_eq!(shout(&[b"a", &second]).unwrap(), "A\nỌ\n".as_bytes());
}

#[test]
fn bad_bytes_are_placed_and_never_replaced() {
    for (bytes, message) in [
        (&b"a\nb\nil\xE9 wa\n"[..], "story.txt, line 3: not valid UTF-8"),
        (b"a\n\xE1\xBB", "story.txt, line 2: not valid UTF-8"),
        (b"\xFF\xFEa\0\n\0\0\xD8a\0", "story.txt, line 2: not valid UTF-16LE"),
    ] {
        let error = shout(&[bytes]).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn wide_text_without_a_byte_order_mark_is_refused() {
    let bytes = utf16("mo lo si oja", u16::to_le_bytes);
    let error = TextReader::new("story.txt", &bytes[..]).into_string().unwrap_err();
    assert!(error.to_string().contains("UTF-16 with no byte order mark"), "{error}");
}
