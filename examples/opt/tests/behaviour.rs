//! Optimized programs do what they did before, and each count equals a change in the program.

use stats_runtime::{ENABLED, Snapshot};

use super::{generate, samples};
use crate::interpreter;
use crate::ir::{self, Module, Op};
use crate::passes::Pass;

/// Runs passes in turn on a program that works, and returns whether each changed it.
fn optimize_and_compare(source: &str, passes: &[Pass]) -> Vec<bool> {
    let mut module = ir::parse("", source).unwrap();
    let expected = interpreter::run(&module);
    expected.result.unwrap();
    let run = |&pass: &Pass| {
        let before = module.clone();
        let ((), stats) = stats_runtime::capture(|| pass.run(&mut module, false));
        let text = module.to_string();
        let context = format!("{pass:?} of\n{before}gave\n{text}");
        // Reading the text back shows that the pass left a valid program.
        let outcome = interpreter::run(&ir::parse("", &text).expect(&context));
        outcome.result.expect(&context);
        assert_eq!(outcome.output, expected.output, "{context}");
        if ENABLED {
            check_counts(pass, &before, &module, &stats, &context);
        }
        text != before.to_string()
    };
    passes.iter().map(run).collect()
}

fn check_counts(pass: Pass, before: &Module, after: &Module, stats: &Snapshot, context: &str) {
    let get = |name: &str| stats.get(&format!("{}.{name}", pass.name())).expect(name);
    let count = |wanted: fn(&Op) -> bool| {
        let of = |module: &Module| module.functions.iter().flat_map(|f| &f.body).filter(|i| wanted(&i.op)).count();
        [of(before) as i128, of(after) as i128]
    };
    let removed = |wanted| count(wanted)[0] - count(wanted)[1];
    match pass {
        Pass::InlineCost => {
            // An inlined call may bring in others, but it always takes its own result's name away.
            let is_gone = |(old, new): (&ir::Function, &ir::Function)| {
                let calls = old.body.iter().filter(|call| matches!(call.op, Op::Call { .. }));
                calls.filter(|call| new.body.iter().all(|kept| kept.result != call.result)).count() as i128
            };
            let gone: i128 = before.functions.iter().zip(&after.functions).map(is_gone).sum();
            assert_eq!(get("NumInlined"), gone, "{context}");
        }
        Pass::Sroa => {
            assert_eq!(get("NUM_ALLOCAS_ANALYZED"), count(|op| matches!(op, Op::Alloca { .. }))[0], "{context}");
            assert_eq!(get("NUM_DELETED") - get("NUM_NEW_ALLOCAS"), removed(|_| true), "{context}");
        }
        Pass::CoroAnnotationElide => {}
        Pass::CoroElide => {
            let on_heap = |op: &Op| matches!(op, Op::CoroNew { on_stack: false, .. });
            assert_eq!(get("NumOfCoroElided"), removed(on_heap), "{context}");
        }
        Pass::ObjcArc => {
            assert_eq!(["NUM_RETAINS_BEFORE", "NUM_RETAINS_AFTER"].map(get), count(|op| *op == Op::Retain));
            assert_eq!(["NUM_RELEASES_BEFORE", "NUM_RELEASES_AFTER"].map(get), count(|op| *op == Op::Release));
            assert_eq!(2 * get("NUM_PAIRS_ELIMINATED"), removed(|_| true), "{context}");
        }
    }
}

#[test]
fn samples_behave_the_same_after_each_pass_and_after_all() {
    for (name, text) in samples() {
        assert!(!interpreter::run(&ir::parse(&name, &text).unwrap()).output.is_empty(), "{name} prints nothing");
        for pass in Pass::ALL {
            let changed = optimize_and_compare(&text, &[pass])[0];
            assert!(changed || name != format!("{}.ir", pass.name()), "{pass:?} leaves its own sample alone");
        }
        optimize_and_compare(&text, &Pass::ALL);
    }
}

#[test]
fn generated_programs_behave_the_same_in_any_order_of_passes() {
    let mut changes = [0; Pass::ALL.len()];
    for seed in 0..400 {
        let source = generate::program(seed);
        if interpreter::run(&ir::parse("", &source).unwrap()).result.is_err() {
            continue;
        }
        let mut passes = Pass::ALL;
        fastrand::Rng::with_seed(seed).shuffle(&mut passes);
        for (pass, changed) in passes.into_iter().zip(optimize_and_compare(&source, &passes)) {
            changes[pass as usize] += usize::from(changed);
        }
    }
    assert!(changes.iter().all(|&programs| programs >= 20), "too few programs changed: {changes:?}");
}

#[test]
fn elision_saves_two_heap_allocations() {
    let mut module = ir::parse("", include_str!("../samples/coro-elide.ir")).unwrap();
    assert_eq!(interpreter::run(&module).heap_frames, 3);
    Pass::CoroElide.run(&mut module, false);
    assert_eq!(interpreter::run(&module).heap_frames, 1);
}

#[test]
fn a_coroutine_that_outlives_its_creator_stays_on_the_heap() {
    let coroutine = "coro @c() {\nret 5\n}\n";
    let returned = "func @make() {\n%c = coro.new @c()\nret %c\n}\n\
        func @main() {\n%c = call @make()\n%x = coro.resume %c\nprint %x\nret 0\n}";
    assert_eq!(optimize_and_compare(&[coroutine, returned].concat(), &[Pass::CoroElide]), [false]);

    // @outer is destroyed before it destroys @inner, whose alloca @main still reads.
    let abandoned = "coro @inner() {\n%p = alloca 1\nyield %p\nret 0\n}\n\
        coro @outer() {\n%c = coro.new @inner()\n%p = coro.resume %c\nyield %p\ncoro.destroy %c\nret 0\n}\n\
        func @main() {\n%c = coro.new @outer() stack\n%p = coro.resume %c\ncoro.destroy %c\n%x = load %p[0]\nret 0\n}";
    assert_eq!(optimize_and_compare(abandoned, &[Pass::CoroElide]), [false]);
}

#[test]
fn a_retain_is_kept_across_anything_that_may_release() {
    let callees = "func @f(%o) {\nrelease %o\nret 0\n}\ncoro @c(%o) {\nrelease %o\nret 0\n}\n";
    let through_an_alias = "%p = alloca 1\nstore %p[0], %o\n%alias = load %p[0]\nrelease %alias";
    for danger in ["%x = call @f(%o)", "%c = coro.new @c(%o)\n%x = coro.resume %c", through_an_alias] {
        let main = format!("func @main() {{\n%o = object 1\nretain %o\n{danger}\nprint %o\nrelease %o\nret 0\n}}");
        assert_eq!(optimize_and_compare(&[callees, &main].concat(), &[Pass::ObjcArc]), [false]);
    }
    let across_a_yield = "coro @c(%o) {\nretain %o\nyield 0\nprint %o\nrelease %o\nret 0\n}\n\
        func @main() {\n%o = object 1\n%c = coro.new @c(%o)\n\
        %x = coro.resume %c\nrelease %o\n%y = coro.resume %c\nret 0\n}";
    assert_eq!(optimize_and_compare(across_a_yield, &[Pass::ObjcArc]), [false]);
}
