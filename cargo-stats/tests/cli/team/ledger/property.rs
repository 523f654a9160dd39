//! Over random histories, the loss that passes is never more than the lines in force accept.
//!
//! Each pass is weakened by one commit, which accepts just that. So the files, rather than a model of Git, say which
//! lines are in force: those of the passes that are weak at `HEAD` and not in the base.

use fastrand::Rng;

use super::{ELSEWHERE, History};
use crate::support::{Outcome, seeds};

/// In 77, a change reaches the base without its line, as a cherry-pick of the revert of its revert.
const SEEDS: [u64; 10] = [77, 0, 1, 2, 3, 4, 5, 6, 7, 8];
const STEPS: usize = 16;
const BRANCHES: [&str; 3] = ["main", "left", "right"];

impl History {
    /// Whether the command succeeded. If not, as after a conflict, nothing is left of it.
    fn attempt(&self, line: &str) -> bool {
        let is_done = Outcome::of(&mut self.project.git_command(line)).code == Some(0);
        if !is_done {
            self.git("reset --hard");
        }
        is_done
    }

    /// One of the commits that `git rev-list` gives, and the option that a merge needs to be picked or reverted.
    fn choose(&self, random: &mut Rng, selection: &str) -> Option<(String, &'static str)> {
        let listing = self.git(&format!("rev-list --topo-order --parents {selection}"));
        let words: Vec<_> = random.choice(listing.lines().collect::<Vec<_>>())?.split(' ').collect();
        Some((words[0].into(), if words.len() > 2 { "-m 1" } else { "" }))
    }

    fn take_a_step(&self, random: &mut Rng, step: usize) {
        let other = BRANCHES[random.usize(..BRANCHES.len())];
        match random.u8(..10) {
            // Few amounts, so that different changes often have equal lines.
            0..3 => drop(self.accept(step, [1, 10][random.usize(..2)])),
            3..6 => {
                if let Some((commit, mainline)) = self.choose(random, "--max-count=4 base..HEAD")
                    && self.attempt(&format!("revert --no-edit {mainline} {commit}"))
                {
                    let [own, old] = ["HEAD", &commit].map(|it| self.git(&format!("log -1 --format=%B {it}")));
                    match random.u8(..4) {
                        0 => self.reword(&format!("Think again at step {step}")),
                        1 => self.reword(&format!("{own}\n{old}")),
                        _ => {}
                    }
                }
            }
            6..8 => {
                if let Some((commit, _)) = self.choose(random, &format!("--no-merges {} ^HEAD", BRANCHES.join(" "))) {
                    self.attempt(&format!("cherry-pick {} {commit}", if random.bool() { "-x" } else { "" }));
                }
            }
            _ => drop(self.attempt(&format!("merge --no-ff --no-edit {other}"))),
        }
        if random.u8(..3) == 0 {
            self.git(&format!("switch {other}"));
        }
    }
}

#[test]
fn no_more_passes_than_the_lines_in_force_accept() {
    const { assert!(STEPS <= ELSEWHERE) };
    let (history, mut exact, mut checks) = (History::new(), 0, 0);
    for seed in seeds(SEEDS.len() as u64).map(|at| SEEDS[at as usize]) {
        let random = &mut Rng::with_seed(seed);
        history.start_over();
        history.git("branch left; branch right");
        for step in 0..STEPS {
            history.take_a_step(random, step);
        }
        for branch in BRANCHES {
            history.attempt(&format!("merge --no-ff --no-edit {branch}"));
        }
        let later_base = history.choose(random, "--first-parent base..HEAD").map(|(commit, _)| commit);
        for base in ["base"].into_iter().chain(later_base.as_deref()) {
            let in_base = history.losses(base);
            let new = history.losses("HEAD").into_iter().filter(|(pass, _)| !in_base.contains_key(pass));
            let accepted: u64 = new.map(|(_, loss)| loss).sum();
            let outcome = history.gate(base, accepted + 1);
            let log = history.git("log --graph --format=%h%x20%s");
            assert_eq!(
                outcome.code,
                Some(1),
                "seed {seed}: more than {accepted} passed against {base}\n{log}{outcome:?}"
            );
            exact += usize::from(outcome.stdout.contains("\nStats-Accept: t.HITS=1\n"));
            checks += 1;
        }
    }
    // A gate that read no line at all would have the property too. Ours accepts less only where it is unsure.
    assert!(exact * 3 >= checks * 2, "all that is in force was accepted in only {exact} of {checks} checks");
}
