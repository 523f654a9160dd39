//! A revert takes a line back.

use super::History;

const LINE: &str = "Stats-Accept: t.HITS=10";

#[test]
fn a_revert_takes_a_line_back_and_its_revert_restores_it() {
    let history = History::new();
    history.accept(0, 10);
    history.git("revert --no-edit HEAD");
    history.gate("base", 10).exits(1).says("`Stats-Accept: t.HITS=10` in commit").says("undoes it");
    // With other context, only the message tells what comes back.
    history.accept(1, 1);
    history.git("revert --no-edit HEAD^");
    history.gate("base", 11).exits(0);
    history.accepts("base", 11);
    history.accepts("HEAD^", 10);
    history.git("revert --no-edit HEAD");
    history.accepts("base", 1);
}

#[test]
fn a_revert_is_known_whatever_its_message_says() {
    let history = History::new();
    let accepted = history.accept(0, 10);
    history.accept(1, 1);
    history.git(&format!("revert --no-edit {accepted}"));
    for message in [
        "Think again".into(),
        format!("Think again\n\nIt said:\n\n    {LINE}"),
        format!("Revert \"Weaken pass 0\"\n\nThis reverts commit {accepted}.\n\nWeaken pass 0\n\n{LINE}"),
    ] {
        history.reword(&message);
        history.accepts("base", 1);
    }
    history.accepts("HEAD^", 0);
}

#[test]
fn a_revert_with_a_conflict_is_known_by_a_name_or_a_subject() {
    let history = History::new();
    let accepted = history.accept(0, 10);
    history.set(0, 9);
    history.commit("Tune it");
    history.set(0, 0);
    history.commit(&format!("Back out\n\nThis reverts commit {accepted:.8} (Weaken pass 0)."));
    history.accepts("base", 0);
    history.reword(&format!("Revert \"Weaken pass 0\" (#2)\n\nThis reverts commit {}.", "1".repeat(40)));
    history.accepts("base", 0);
}

#[test]
fn an_undoing_counts_inside_a_larger_change_and_in_the_working_tree() {
    let history = History::new();
    history.accept(0, 10);
    history.set(0, 0);
    history.set(5, 10);
    history.project.run("run --against base").exits(1).says("the working tree undoes it");
    history.commit("Move the cost");
    history.accepts("base", 0);
}

#[test]
fn a_revert_keeps_its_own_line_and_leaves_the_lines_of_others() {
    let history = History::new();
    history.set(0, 5);
    history.commit("Start slow");
    history.set(0, 0);
    let gain = history.commit("Speed up");
    history.set(1, 3);
    history.commit("Unrelated");
    history.accept(2, 10);
    history.git(&format!("revert --no-edit HEAD^; revert --no-commit {gain}"));
    history.commit(&format!("Revert \"Speed up\"\n\nThis reverts commit {gain}.\n\nStats-Accept: t.HITS=5"));
    history.accepts(&gain, 15);
}

#[test]
fn reverting_a_merge_takes_back_all_that_it_brought() {
    let history = History::new();
    history.git("switch --create side");
    history.accept(0, 10);
    history.accept(1, 20);
    history.git("switch main");
    history.accept(2, 1);
    history.git("merge --no-edit side; revert --no-edit -m 1 HEAD");
    history.accepts("base", 1);
    history.git("revert --no-edit HEAD");
    history.accepts("base", 31);
    history.git("reset --hard HEAD~2; revert --no-edit -m 2 HEAD");
    history.accepts("base", 30);
    history.reword("Think again");
    history.accepts("base", 30);
}

#[test]
fn a_merge_that_drops_a_change_drops_its_line() {
    let history = History::new();
    history.git("switch --create side");
    history.accept(0, 10);
    history.git("switch main; merge --no-ff --no-edit --strategy=ours side");
    history.accepts("base", 0);
}

#[test]
fn a_change_that_is_undone_bit_by_bit_loses_its_line() {
    let history = History::new();
    history.accept(0, 10);
    for loss in [5, 0] {
        history.set(0, loss);
        history.commit("Tune it");
    }
    history.project.main("HITS.add(990);");
    history.project.run("run --against base").exits(1).says("some of its change is no longer there");
    history.commit("Start again");
    history.commit(&format!("Accept\n\n{LINE}"));
    history.project.run("run --against base").exits(0);
}

#[test]
fn a_line_in_an_empty_commit_or_a_merge_goes_with_the_change_before_it() {
    let history = History::new();
    history.git("switch --create side");
    history.set(0, 10);
    let loss = history.commit("Weaken");
    history.set(1, 1);
    history.commit("Tidy");
    history.commit(&format!("Accept\n\n{LINE}"));
    history.accepts("base", 10);
    history.git(&format!("revert --no-edit {loss}"));
    history.accepts("base", 0);

    history.git("switch main; merge --no-ff --no-edit side~2");
    history.reword(&format!("Merge\n\n{LINE}"));
    history.accepts("base", 10);
    history.git(&format!("revert --no-edit {loss}"));
    history.accepts("base", 0);
}

#[test]
fn a_squash_of_a_change_and_its_revert_has_no_line() {
    let history = History::new();
    history.git("switch --create side");
    let accepted = history.accept(0, 10);
    history.git("revert --no-edit HEAD");
    history.accept(1, 1);
    history.git("switch main; merge --squash side; commit --no-edit");
    history.accepts("base", 1);
    // In a clone that lacks the branch, nothing says which of the lines was reverted.
    let unknown = "1".repeat(40);
    history.reword(&history.git("log -1 --format=%B").replace(&accepted, &unknown));
    history.accepts("base", 0).says("quoted from a reverted commit");
    history.reword(&format!("Work (#1)\n\n* Weaken\n\n{LINE}\n\n* Back out\n\nThis reverts commit {unknown}."));
    history.accepts("base", 0);
}

#[test]
fn nor_has_a_squash_whose_revert_is_in_other_words() {
    let history = History::new();
    history.git("switch --create side");
    history.accept(0, 10);
    history.set(0, 0);
    history.commit("Oops");
    history.accept(1, 1);
    history.git("switch main; merge --squash side; commit --no-edit");
    history.accepts("base", 1).says("another commit of the squash undid");
    for (revert, accepted) in [("revert: Weaken", 0), ("Back out \"Weaken\"", 0), ("Undo something else", 10)] {
        history.reword(&format!("Work (#1)\n\n* Weaken\n\n{LINE}\n\n* {revert}"));
        history.accepts("base", accepted);
    }
}

#[test]
fn a_change_that_is_undone_under_another_name_or_attribute_does_not_count() {
    let history = History::new();
    let rename = |from: &str, to: &str| {
        history.git(&format!("mv src/{from} src/{to}"));
        let main = history.project.read("src/main.rs");
        history.project.write("src/main.rs", &main.replace(&format!("\"{from}\""), &format!("\"{to}\"")));
    };
    let edit = |old: &str, new: &str| {
        history.project.write("src/moved", &history.project.read("src/moved").replace(old, new));
    };
    for renames_at_once in [false, true] {
        history.start_over();
        history.set(0, 10);
        if renames_at_once {
            rename("passes", "moved");
        }
        history.commit("Weaken pass 0\n\nStats-Accept: t.HITS=10");
        if !renames_at_once {
            rename("passes", "moved");
            history.commit("Move the passes");
        }
        history.project.run("run --quiet --against base").exits(0);
        edit("pass0 loses 10", "pass0 loses 0");
        history.commit("Back out");
        edit("pass9 loses 0", "pass9 loses 10");
        history.project.run("run --quiet --against base").exits(1).says("does not count");
    }

    history.start_over();
    history.project.write(".git/info/attributes", "passes -diff\n");
    history.accept(0, 10);
    history.set(0, 0);
    history.set(5, 1);
    history.commit("Back out, and weaken another");
    history.accepts("base", 0);
}
