//! A copy of a commit adds nothing to its line.

use super::History;

const LINE: &str = "Stats-Accept: t.HITS=10";

/// `side` accepts a loss of 10. `main`, which is checked out, accepts a loss of 1 in its context.
fn two_branches() -> History {
    let history = History::new();
    history.git("switch --create side");
    history.accept(0, 10);
    history.git("switch main");
    history.accept(1, 1);
    history
}

#[test]
fn a_change_that_is_picked_and_also_merged_counts_once() {
    let history = two_branches();
    history.git("tag fork");
    for pick in [
        "cherry-pick side",
        "cherry-pick -x side",
        "merge --squash side; commit --no-edit",
        "switch --detach side; rebase main; switch --force-create main",
    ] {
        history.git(&format!("reset --hard fork; {pick}; merge --no-edit side"));
        history.gate("base", 21).exits(1).says("it is a copy of one in commit").prints(&format!("\n{LINE}\n"));
    }
    history.gate("base", 11).exits(0);
    history.accepts("HEAD^", 0).says("the base seems to have its change");
    history.git("revert --no-edit HEAD^");
    history.accepts("base", 1);
}

#[test]
fn a_copy_is_known_after_a_conflict_or_with_another_author_or_message() {
    let history = two_branches();
    history.git("tag fork");
    let side = history.git("rev-parse side");
    let merge = || history.git("merge --no-edit --strategy-option=ours side");

    // Nothing but its change is the same.
    history.set(0, 10);
    history.commit(&format!("Port it\n\n{LINE}"));
    merge();
    history.accepts("base", 11);

    // Nothing but its message ties it to the original.
    for message in
        [format!("Weaken pass 0\n\n{LINE}"), format!("Port\n\n{LINE}\n(cherry picked from commit {})", side.trim())]
    {
        history.git("reset --hard fork");
        history.set(5, 10);
        history.commit(&message);
        merge();
        history.accepts("base", 11);
    }

    // Its line was edited, so the smaller one counts.
    history.git("reset --hard fork; cherry-pick side");
    history.reword("Weaken pass 0\n\nStats-Accept: t.HITS=12");
    merge();
    history.accepts("base", 11);
}

#[test]
fn a_change_that_reached_the_base_without_its_line_is_not_accepted_again() {
    let history = two_branches();
    history.set(0, 10);
    history.commit("Port it");
    history.git("switch side");
    history.accept(5, 2);
    history.git("switch main; merge --no-edit side");
    history.accepts("HEAD^", 2).says("the base seems to have its change");
    history.accepts("base", 13);
}

#[test]
fn a_pick_that_changes_nothing_adds_nothing() {
    let history = two_branches();
    history.git("merge --no-edit side; cherry-pick --keep-redundant-commits side");
    history.accepts("base", 11);
    history.accepts("HEAD^", 0);
}

#[test]
fn a_pick_after_a_revert_counts_again() {
    let history = two_branches();
    history.git("merge --no-edit side; revert --no-edit side; cherry-pick side");
    history.accepts("base", 11);
    history.accepts("HEAD^", 10);
}

#[test]
fn a_merge_may_repeat_a_line_of_its_branch() {
    let history = two_branches();
    history.git("merge --no-commit side");
    history.project.write(".git/message", &format!("Merge\n\n{LINE}"));
    history.set(5, 10);
    history.project.run("run --against HEAD --accept-from .git/message").exits(1);
    history.set(5, 0);
    history.commit(&format!("Merge\n\n{LINE}"));
    history.accepts("HEAD^", 10);
}

#[test]
fn equal_lines_for_different_changes_add_up() {
    let history = two_branches();
    history.accept(2, 10);
    // As by a script, within one second and with one subject.
    history.set(3, 10);
    history.git("commit --all --file=.git/message");
    history.set(4, 10);
    history.git("commit --all --file=.git/message; merge --no-edit side");
    history.accepts("base", 41);
    history.git("switch --create squashed base; merge --squash main; commit --no-edit");
    // In one message, nothing shows that equal lines are for different changes.
    history.accepts("base", 11).says("an equal line is in the same message");
}

#[test]
fn a_message_that_quotes_another_adds_nothing_to_its_line() {
    let history = History::new();
    let first = history.accept(0, 10);
    for (message, accepted) in [
        (format!("Stack (#2)\n\n* Weaken pass 0\n\n{LINE}\n\n* Other"), 10),
        (format!("Squashed commit of the following:\n\ncommit {first}\n\n    Reworded\n\n    {LINE}"), 10),
        ("amend! Weaken pass 0\n\nWeaken pass 0\n\nStats-Accept: t.HITS=5".into(), 5),
    ] {
        history.git(&format!("reset --hard {first}"));
        history.set(5, 1);
        history.commit(&message);
        history.accepts("base", accepted);
        history.accepts(&first, 0);
    }
    history.start_over();
    history.set(0, 10);
    history.commit(&format!("Squash\n\n* A\n\n{LINE}\n\n* A\n\n{LINE}\n(cherry picked from commit {first})"));
    history.accepts("base", 10);
}

#[test]
fn a_squash_in_the_base_spends_a_line_even_if_it_has_lost_it() {
    let history = History::new();
    history.git("switch --create side");
    for notes in ["first", "second"] {
        history.project.write("notes", notes);
        history.git("add notes");
        if notes == "first" {
            history.accept(0, 10)
        } else {
            history.commit("More notes")
        };
    }
    history.git("switch main; merge --squash side");
    history.commit("Only a title (#1)");
    history.git("tag squashed; switch side");
    history.set(9, 1);
    history.commit("Child");
    history.git("switch main; merge --no-edit --strategy-option=theirs side");
    history.accepts("squashed", 0);
}

#[test]
fn a_line_counts_only_while_its_change_is_there() {
    let history = History::new();
    history.project.write("changelog", "faster");
    history.git("add changelog");
    history.accept(0, 10);
    history.git("tag accepted");
    // Later commits edit the same line again.
    for loss in [11, 12] {
        history.set(0, loss);
        history.commit(&format!("Down to {loss}\n\nStats-Accept: t.HITS=1"));
    }
    history.accepts("base", 12);

    history.git("reset --hard accepted");
    history.set(0, 0);
    history.commit("Put it back");
    history.accepts("base", 0).says("some of its change is no longer there");

    history.git("switch --create side accepted; switch --force-create main base");
    history.set(0, 1);
    history.commit("A conflict");
    history.git("switch side; merge --no-edit --strategy-option=theirs main");
    history.accepts("main", 0);
}

#[test]
fn a_line_in_an_empty_commit_does_not_pay_for_the_branch_that_is_stacked_on_it() {
    let history = History::new();
    let landings =
        ["merge --squash first; commit --no-edit", "merge --squash first; commit -m Title", "cherry-pick first^"];
    for (landing, update) in landings.iter().flat_map(|it| [(it, "rebase main"), (it, "merge --no-edit main")]) {
        history.start_over();
        history.git("switch --create first");
        history.set(0, 10);
        history.commit("Weaken");
        history.commit(&format!("Accept\n\n{LINE}"));
        history.git("switch --create second");
        history.set(9, 1);
        history.commit("Child");
        history.accepts("main", 10);
        history.git(&format!("switch main; {landing}; switch second; {update}"));
        history.accepts("main", 0);
    }
}

#[test]
fn a_line_lapses_with_any_block_of_its_change_and_outlives_a_new_layout() {
    let history = History::new();
    history.set(3, 1);
    history.accept(0, 10);
    history.project.write("src/passes", &history.project.read("src/passes").replace("loses 10", "loses 10  "));
    history.commit("Format");
    history.accepts("base", 10);
    history.set(0, 0);
    history.commit("Drop the slow part");
    history.accepts("base", 0).says("some of its change is no longer there");
}

#[test]
fn an_empty_commit_that_a_rebase_has_moved_past_its_squash_accepts_nothing() {
    let history = History::new();
    history.git("switch --create side");
    history.set(9, 1);
    history.commit("Earlier work");
    history.set(0, 10);
    history.commit("Weaken");
    history.commit(&format!("Accept\n\n{LINE}"));
    history.git("switch main; cherry-pick --no-commit side^");
    history.commit(&format!("A title of its own\n\n{LINE}"));
    history.git("switch side; rebase main");
    history.accepts("main", 0);
}

#[test]
fn a_merge_that_says_a_line_again_in_other_words_adds_nothing() {
    let history = History::new();
    for amount in ["10.0", "12"] {
        history.start_over();
        history.git("switch --create side");
        history.accept(0, 10);
        history.git("switch main; merge --no-ff --no-edit side");
        history.reword(&format!("Merge\n\nStats-Accept: t.HITS={amount}"));
        history.accepts("base", 10).says("it is a copy of one in commit");
    }
}

#[test]
fn what_a_rebase_leaves_of_a_commit_that_has_landed_accepts_nothing() {
    let history = History::new();
    history.git("switch --create stacked");
    history.set(5, 1);
    history.accept(0, 10);
    history.git("switch main");
    history.set(0, 10);
    history.commit("Weaken pass 0 (#12)\n\nStats-Accept: t.HITS=10");
    history.git("switch stacked; rebase main");
    history.accepts("main", 0).says("the base seems to have its change already");
}

#[test]
fn a_commit_that_is_to_be_squashed_into_another_does_not_double_its_line() {
    let history = History::new();
    history.accept(0, 10);
    history.commit("squash! Weaken pass 0\n\nStats-Accept: t.HITS=10");
    history.accepts("base", 10);
}
