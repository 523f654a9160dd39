use std::path::PathBuf;
use std::{env, fs, process};

use stats_runtime::ENABLED;

use crate::tokenizer::{Class, Tokenizer};
use crate::{stats, tokenize_all};

/// An empty folder, removed on drop. With `tempfile`, running an example would build several more crates.
struct Folder(PathBuf);

impl Folder {
    fn new() -> Self {
        let path = env::temp_dir().join(format!("lexer-{}-{:x}", process::id(), fastrand::u64(..)));
        fs::create_dir(&path).unwrap();
        Self(path)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

fn texts(source: &str) -> Vec<&str> {
    Tokenizer::new(source).map(|token| token.text).collect()
}

#[track_caller]
fn assert_each_is_one(class: Class, sources: &[&str]) {
    for &source in sources {
        let tokens: Vec<_> = Tokenizer::new(source).map(|t| (t.class, t.text)).collect();
        assert_eq!(tokens, [(class, source)]);
    }
}

#[test]
fn classifies_whole_tokens() {
    assert_each_is_one(Class::Identifier, &["_", "br", "r#fn", "größe", "変数1"]);
    assert_each_is_one(Class::Comment, &["//", "// \"a", "/**/", "/* a /* b */ c */"]);
    assert_each_is_one(Class::Number, &["1_000u8", "0xFF", "1.", "1.5e-3f64", "2E+7"]);
    assert_each_is_one(Class::Char, &["'a'", "'é'", r"'\''", r"'\u{1F600}'", r"b'\\'"]);
    assert_each_is_one(Class::Lifetime, &["'a", "'_", "'static", "'r#fn"]);
    assert_each_is_one(Class::String, &[r#""a\"b""#, r#"b"a""#, r#"c"a""#, r#"r"\""#]);
    assert_each_is_one(Class::String, &[r###"br##"a"#b"##"###, r##"cr#"""#"##]);
}

#[test]
fn unterminated_tokens_and_stray_characters_are_invalid() {
    let sources = ["\"a", "\"\\", "/* /* */", "r#\"a\"", "r##", "'", "'\\", "b'a", "€", "\0"];
    assert_each_is_one(Class::Invalid, &sources);
}

#[test]
fn tokens_end_where_they_should() {
    assert_eq!(texts("1..2"), ["1", ".", ".", "2"]);
    assert_eq!(texts("1.max"), ["1", ".", "max"]);
    assert_eq!(texts("0x1e+1usize-2"), ["0x1e", "+", "1usize", "-", "2"]);
    assert_eq!(texts("<'a,'b>"), ["<", "'a", ",", "'b", ">"]);
    assert_eq!(texts("\u{feff}// a\r\nb"), ["// a", "b"]);
    assert_eq!(texts("'+\nb"), ["'+", "b"]);
}

#[test]
fn no_text_is_lost_wherever_the_source_is_cut() {
    let source = r##"/*é/**/*/r#"ü"#+b'\''-'ä'&'ö,1.5e-3"\"ß"r#x//ñ"##;
    for (cut, _) in source.char_indices() {
        for part in [&source[..cut], &source[cut..]] {
            assert_eq!(texts(part).concat(), part);
        }
    }
}

#[test]
fn errors_name_their_cause() {
    let folder = Folder::new();
    let missing = tokenize_all(&[folder.0.join("gone.rs")]).unwrap_err();
    assert!(missing.starts_with("cannot read") && missing.contains("gone.rs"), "{missing}");
    let empty = tokenize_all(std::slice::from_ref(&folder.0)).unwrap_err();
    assert!(empty.starts_with("no Rust files"), "{empty}");
}

// Totals are the whole process's, so no other test here may count.
#[test]
fn counts_equal_the_tokens_produced() {
    const FILES: u64 = 40;
    let folder = Folder::new();
    let nested = folder.0.join("nested");
    fs::create_dir(&nested).unwrap();
    fs::write(nested.join("notes.txt"), "not Rust").unwrap();
    for file in 0..FILES {
        let not_utf8 = b"let x: &'a T = f(1, 2.0, 'c', \"s\"); \xff // the longest";
        fs::write(nested.join(format!("{file}.rs")), not_utf8).unwrap();
    }
    let in_each_file = [
        (Class::Identifier, 4),
        (Class::Punctuation, 9),
        (Class::Comment, 1),
        (Class::Number, 2),
        (Class::String, 1),
        (Class::Char, 1),
        (Class::Lifetime, 1),
        (Class::Invalid, 1),
    ];

    let summary = tokenize_all(std::slice::from_ref(&folder.0)).unwrap();

    assert_eq!((summary.files, summary.tokens), (FILES, FILES * 20));
    for (class, count) in in_each_file {
        let expected = if ENABLED { FILES * count } else { 0 };
        assert_eq!(stats::counter_of(class).get(), expected, "{class:?}");
    }
    assert_eq!(stats::LONGEST_TOKEN.get(), ENABLED.then_some(14));
}
