//! One spelling for the path of a source file.
//!
//! A compiler names a header by the way that it was reached, such as `a/../inc/x.h`. The remarks may come from another
//! machine or system, so this goes by the text alone, and takes both kinds of separator, which `std::path` does not.

const SEPARATORS: [char; 2] = ['/', '\\'];

/// With `/` between its parts, and without `.`, doubled separators, or a folder that `..` leaves again.
pub fn normalize(path: String) -> String {
    let is_normal = !path.contains('\\') && !path.contains("//") && !path.contains("./");
    if is_normal {
        return path;
    }
    let (root, rest) = split_root(&path);
    let mut parts = Vec::new();
    for part in rest.split(SEPARATORS) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            // Nothing is above the root.
            ".." if !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    root.replace('\\', "/") + &parts.join("/")
}

/// The root is empty in a relative path. On Windows it may be a drive, or the two separators before a server's name.
fn split_root(path: &str) -> (&str, &str) {
    path.split_at(match path.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => 3,
        [b'\\', b'\\', ..] => 2,
        [b'/', b'/', ..] if cfg!(windows) => 2,
        [b'/' | b'\\', ..] => 1,
        _ => 0,
    })
}
