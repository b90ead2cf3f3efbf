//! The files of the review page. They are served as they are written, so no build needs Node.

const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Each file's path, type and bytes.
pub static FILES: &[(&str, &str, &[u8])] = &[
    ("/", "text/html; charset=utf-8", include_bytes!("../page/index.html")),
    ("/style.css", "text/css; charset=utf-8", include_bytes!("../page/style.css")),
    ("/icon.svg", "image/svg+xml", include_bytes!("../page/icon.svg")),
    ("/main.js", SCRIPT, include_bytes!("../page/main.js")),
    ("/api.js", SCRIPT, include_bytes!("../page/api.js")),
    ("/draft.js", SCRIPT, include_bytes!("../page/draft.js")),
    ("/files.js", SCRIPT, include_bytes!("../page/files.js")),
    ("/review.js", SCRIPT, include_bytes!("../page/review.js")),
    ("/state.js", SCRIPT, include_bytes!("../page/state.js")),
    ("/lexicon.js", SCRIPT, include_bytes!("../page/lexicon.js")),
    ("/menu.js", SCRIPT, include_bytes!("../page/menu.js")),
    ("/results.js", SCRIPT, include_bytes!("../page/results.js")),
    ("/storage.js", SCRIPT, include_bytes!("../page/storage.js")),
    ("/view.js", SCRIPT, include_bytes!("../page/view.js")),
    ("/fonts/latin.woff2", "font/woff2", include_bytes!("../page/fonts/Andika-Regular.woff2")),
    ("/fonts/arabic.woff", "font/woff", include_bytes!("../page/fonts/Scheherazade-Regular.woff")),
    ("/fonts/OFL.txt", "text/plain; charset=utf-8", include_bytes!("../page/fonts/OFL.txt")),
];
