//! What a commit's message says about other commits: which it reverts, and which it is a copy or a squash of.

use std::sync::LazyLock;

use regex::Regex;

use crate::revision::trailers;

macro_rules! pattern {
    ($name:ident = $text:literal) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).expect("the pattern is valid"));
    };
}

pattern!(
    REVERTED_ID =
        r"(?i)\brevert(?:s|ed)?\s+(?:commit\s+)?([0-9a-f]{7,64})\b(?:.*reversing\s+changes made to ([0-9a-f]+))?"
);
pattern!(REVERTED_SUBJECT = r#"(?m)^[ \t*-]*(Revert|Reapply) "(.*)""#);
// Other ways to say it, as in `revert: SUBJECT`. Prose may match too, so the subject must be in the message as well.
pattern!(REWORDED_REVERT = r#"(?mi)^[ \t*-]*(?:revert\S*|back ?out:?|undo:?|roll ?back:?) +"?(.*?)"?[ \t]*$"#);
// The first is from `git cherry-pick -x`, and the second from `git merge --squash`.
pattern!(SOURCE = r"(?m)\(cherry picked from commit ([0-9a-f]{40,64})\)|^[ \t]*commit ([0-9a-f]{40,64})");
// A forge adds the number of the pull request to the subject of a squash.
pattern!(DECORATION = r"^[\s*>-]+|\s*\(#\d+\)\s*$|\s+$");

pub struct CommitMessage(String);

/// A commit that a message says it reverts. Names may be abbreviated.
pub struct Reverted<'a> {
    pub id: &'a str,
    /// Of a merge: the parent whose side is kept.
    pub mainline: Option<&'a str>,
}

impl CommitMessage {
    pub fn new(text: &str) -> Self {
        Self(trailers::without_comments(text.trim_start()).flat_map(|line| [line, "\n"]).collect())
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn subject(&self) -> String {
        plain(self.0.lines().next().unwrap_or_default())
    }

    /// Whether some line is this subject, as in a squash, a copy or a quotation.
    pub fn lists(&self, subject: &str) -> bool {
        !subject.is_empty() && self.0.lines().any(|line| line.contains(subject) && plain(line) == subject)
    }

    /// Whether this holds the other's message, or both hold a third, as squashes of stacked branches do.
    pub fn quotes(&self, other: &Self) -> bool {
        let subject = other.subject();
        let body = || self.0.lines().skip(1);
        let is_item = |line: &&str| line.starts_with("* ") && !trailers::may_be_in(line);
        !subject.is_empty() && body().any(|line| line.contains(&subject) && plain(line) == subject)
            || body().filter(is_item).any(|item| other.0.lines().any(|line| line == item))
            || self.sources().any(|id| other.sources().any(|theirs| theirs == id))
    }

    /// Whether `git commit --fixup=amend:` made this to replace the other's message.
    pub fn amends(&self, other: &Self) -> bool {
        self.subject().starts_with("amend! ")
            && self.subject().trim_start_matches("amend! ") == other.subject().trim_start_matches("amend! ")
    }

    /// Whether `git rebase --autosquash` would fold this commit into the other.
    pub fn fixes_up(&self, other: &Self) -> bool {
        let subject = self.subject();
        ["fixup! ", "squash! "].iter().any(|mark| subject.strip_prefix(mark) == Some(&other.subject()))
    }

    pub fn may_have_lines(&self) -> bool {
        trailers::may_be_in(&self.0)
    }

    pub fn speaks_of_a_revert(&self) -> bool {
        REVERTED_ID.is_match(&self.0) || REVERTED_SUBJECT.is_match(&self.0)
    }

    pub fn reverted(&self) -> impl Iterator<Item = Reverted<'_>> {
        REVERTED_ID.captures_iter(&self.0).filter_map(|found| {
            Some(Reverted { id: found.get(1)?.as_str(), mainline: found.get(2).map(|it| it.as_str()) })
        })
    }

    /// The subjects of what it reverts. Unlike a commit's name, a subject survives a rebase.
    pub fn reverted_subjects(&self) -> impl Iterator<Item = String> {
        REVERTED_SUBJECT.captures_iter(&self.0).map(|found| match &found[1] {
            "Reapply" => format!("Revert \"{}\"", &found[2]),
            _ => plain(&found[2]),
        })
    }

    /// The full names of the commits that it was cherry-picked or squashed from.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        SOURCE.captures_iter(&self.0).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
    }

    /// Whether it lists some subject, and also a revert of it that is not in Git's own words.
    pub fn lists_a_reworded_revert(&self) -> bool {
        let mut reverts = REWORDED_REVERT.captures_iter(&self.0).filter(|found| !REVERTED_SUBJECT.is_match(&found[0]));
        reverts.any(|found| self.lists(&plain(&found[1])))
    }

    /// Whether it seems to hold the message of a commit that it reverts, as a squash of both does.
    pub fn may_quote_what_it_reverts(&self) -> bool {
        let mut revert = [&REVERTED_ID, &REVERTED_SUBJECT].into_iter().filter_map(|it| it.find_iter(&self.0).last());
        revert.any(|revert| trailers::may_be_in(&self.0[..revert.start()]))
            || self.reverted_subjects().any(|subject| self.lists(&subject))
            || self.reverted().any(|reverted| self.sources().any(|source| source.starts_with(reverted.id)))
    }
}

fn plain(subject: &str) -> String {
    DECORATION.replace_all(subject, "").into_owned()
}
