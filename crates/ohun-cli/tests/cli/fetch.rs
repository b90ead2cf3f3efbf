//! `data fetch`, against a server on loopback.

use std::io::{Cursor, Write};

use crate::Desk;
use crate::mock::{Request, Response, Server, response};

const CATALOGUE: &str = r#"
exclude = [{ from = "^train", held-out = "^test" }]
sha256."toy/repo/test 1.txt" = "CHECKSUM"

[[source]]
path = "train/table.txt"
repository = "toy/repo"
commit = "c1"
files = ["table.tsv"]
licence = "CC BY-NC 4.0"
makers = "Us"
columns = ["text"]
rules = [['\[\w+\] ', ""]]

[[source]]
path = "train/pages.txt"
repository = "toy/repo"
commit = "c1"
pattern = '^pages/.*\.xml$'
licence = "MIT"
makers = "Us"
before = [["<[^>]*>", "\n"]]
sentences = true

[[source]]
path = "test/{n}.txt"
each.n = ["1"]
repository = "toy/repo"
commit = "c1"
files = ["test {n}.txt"]
licence = "CC0"
makers = "Us"
verbatim = true
"#;
const TEST: &str = "Àwọn ọmọ lọ sí ọjà.\r\n\r\n";
const CHECKSUM: &str = "371e049f303f995cc30efac95509b8d6407cff6f43419321d375f227392172cd";
const RECIPE: &str = r#"
lang = "yor"
data = [{ set = "train", path = "train/table.txt" }]
step = [{ do = "train-restorer", model = "m", train = ["train"], ngram = {} }]
"#;

fn upstream(request: &Request) -> Response {
    let body = match request.path.as_str() {
        "/toy/repo/raw/c1/test%201.txt" => TEST.into(),
        "/toy/repo/raw/c1/table.tsv" => {
            "id\ttext\n1\t[noise] mo dé\n2\tawon omo lo si oja\n3\tmo dé\n".into()
        }
        "/toy/repo/archive/c1.zip" => {
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            for (name, text) in
                [("pages/b.xml", "<p>Ó lọ. Ó dé.</p>"), ("pages/a.xml", "ilé"), ("c.xml", "oko")]
            {
                archive
                    .start_file(format!("repo-c1/{name}"), zip::write::SimpleFileOptions::default())
                    .unwrap();
                archive.write_all(text.as_bytes()).unwrap();
            }
            archive.finish().unwrap().into_inner()
        }
        _ => return response(404, ""),
    };
    response(200, body)
}

fn desk(catalogue: &str) -> Desk {
    Desk::new()
        .with("catalogue.toml", catalogue.replace("CHECKSUM", CHECKSUM))
        .with("recipe.toml", RECIPE)
}

fn fetch(server: &Server) -> String {
    format!("data fetch --catalogue catalogue.toml --data data --server {}", server.address)
}

#[test]
fn a_recipes_files_are_laid_out_without_their_test_text() {
    let server = Server::start(upstream);
    let desk = desk(CATALOGUE);
    assert!(desk.output(&format!("{} --list", fetch(&server)), "").contains("licence: MIT"));
    assert!(server.requests().is_empty());

    let shown = desk.output(&format!("{} recipe.toml", fetch(&server)), "");
    assert!(shown.contains("licence: CC BY-NC 4.0") && !shown.contains("MIT"));
    assert_eq!(
        [desk.text("data/train/table.txt"), desk.text("data/test/1.txt")],
        ["mo dé\n", TEST]
    );
    assert!(desk.text("data/upstream/sha256.json").contains("toy/repo/raw/c1/table.tsv"));
    desk.output("run recipe.toml --data data --out out", "");

    let desk = desk.with("data/train/table.txt", "edited");
    desk.output(&fetch(&server), "");
    assert_eq!(
        [desk.text("data/train/pages.txt"), desk.text("data/train/table.txt")],
        ["ilé\nÓ lọ.\nÓ dé.\n", "edited"]
    );
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_wrong_or_cut_download_leaves_no_file() {
    let cut = Server::start(|request| upstream(request).truncated());
    for (server, catalogue, message) in [
        (&Server::start(upstream), CATALOGUE.replace("CHECKSUM", "00"), "and should have 00"),
        (&Server::start(upstream), CATALOGUE.replace("c1", "c2"), "404"),
        (&cut, CATALOGUE.to_owned(), "cannot make test/1.txt"),
    ] {
        let desk = desk(&catalogue);
        let done = desk.run(&fetch(server), "");
        assert!(String::from_utf8(done.stderr).unwrap().contains(message), "{message}");
        assert!(
            !done.status.success()
                && !desk.path("data/test").exists()
                && !desk.path("data/train").exists()
        );
    }
    desk(&CATALOGUE.replace("train/pages", "../pages"))
        .refuses(&fetch(&cut), "outside the data folder");
}
