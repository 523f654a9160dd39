//! SIGTERM, as a CI job gets it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::project::Project;
use crate::support::Outcome;

#[test]
fn sigterm_ends_the_whole_workload_and_leaves_no_folder() {
    let project = Project::empty();
    for stubborn in ["", "trap '' TERM;"] {
        project.write("job", &format!("{stubborn} sleep 600 & echo $RUST_STATS_DIR; wait"));
        let mut child = project.command("exec -- sh job").stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let records = lines.next().unwrap();
        assert!(std::fs::exists(&records).unwrap());
        Outcome::of(Command::new("sh").arg("-c").arg(format!("kill {}", child.id()))).exits(0);

        // The pipe ends only when `sleep` has.
        assert!(lines.collect::<String>().contains("interrupted"));
        assert_eq!(child.wait().unwrap().code(), Some(2));
        assert!(!std::fs::exists(&records).unwrap());
    }
}
