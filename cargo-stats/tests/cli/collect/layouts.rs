//! `--against` on repositories of other shapes.

use super::project::{Project, RUNTIME};
use crate::support::Outcome;

fn library(project: &Project, folder: &str, name: &str, amount: u32) {
    project.package(folder, name, "");
    project.write(&format!("{folder}/src/lib.rs"), &format!("pub const N: u32 = {amount};"));
}

#[test]
fn a_subfolder_with_dependencies_in_and_out_of_the_repository_and_no_tracked_lock() {
    let mut project = Project::for_library();
    library(&project, "outside", "outside", 10);
    library(&project, "repository/inside", "inside", 2);
    project.git("init repository");
    project.folder = "repository/app";
    // Under a shared name, Cargo would run the build script once more, if the last project's had watched other files.
    project.package("", "unlocked", &format!("{RUNTIME}\ninside.path = '../inside'\noutside.path = '../../outside'"));
    project.write(".gitignore", "Cargo.lock");
    project.write("build.rs", "fn main() {}");
    project.main("HITS.add(inside::N + outside::N); println!(\"counted {}\", HITS.get());");
    project.commit();
    library(&project, "../inside", "inside", 1);
    library(&project, "../../outside", "outside", 20);
    project.run("run --locked --against HEAD").exits(1).says("counted 22").says("counted 21");

    let mut from_outside = project.command("run --manifest-path repository/app/Cargo.toml --against HEAD");
    let again = Outcome::of(from_outside.current_dir(project.sandbox.path())).exits(1);
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);
}

#[test]
fn a_submodule_is_at_the_commit_that_the_base_pins() {
    let mut project = Project::for_library();
    project.folder = "origin";
    library(&project, ".", "pinned", 2);
    project.commit();
    project.folder = "app";
    project.package("", "app", &format!("{RUNTIME}\npinned.path = 'pinned'"));
    project.main("HITS.add(pinned::N);");
    project.git("init");
    project.git(&format!("submodule add {} pinned", project.path("../origin").display()));
    project.commit();
    library(&project, "pinned", "pinned", 1);
    project.git("-C pinned commit --all --message=fewer");
    let status = || project.git("status --porcelain=v2") + &project.git("submodule status");
    let before = status();
    project.run("run --against HEAD").exits(1).prints("HITS");
    assert_eq!(status(), before);
    project.commit();
    project.run("run --against HEAD").exits(0);

    std::fs::remove_file(project.path("pinned/.git")).unwrap();
    for _ in 0..2 {
        project
            .run("run --against HEAD~")
            .exits(2)
            .says("pinned: this submodule is not checked out")
            .says("the base, HEAD~");
    }
}

#[test]
fn a_base_in_the_target_folder_does_not_join_the_workspace_around_it() {
    let project = Project::empty();
    project.package("", "app", "");
    project.write("src/main.rs", "fn main() { println!(\"the base ran\"); }");
    project.commit();
    project.package("", "app", "[workspace]");
    let mut command = project.command("run --against HEAD");
    Outcome::of(command.env_remove("CARGO_TARGET_DIR")).says("the base ran\n").exits(2).says("--allow-empty-base");
    assert_eq!(project.git("status --porcelain"), " M Cargo.toml\n");
}
