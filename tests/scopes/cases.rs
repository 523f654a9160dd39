//! Cases, as a record lists them. Each test has an outermost case of its own.

use std::panic;

use rayon::prelude::*;
use serde_json::{Value, json};
use stats_runtime::{Format, Scope, capture, capture_remarks, case, remark, set_active, snapshot, uncounted};

use crate::WORK;
use crate::support::{Record, when_on};

/// The path, below `outermost`, of each case that `work` leaves, and what it added to `WORK`.
fn cases_of(outermost: &str, work: impl FnOnce()) -> Vec<(Value, u64)> {
    set_active(true);
    case(outermost, work);
    let record = Record::parse(&snapshot().render(Format::Record));
    let cases = record.0["cases"].as_array().into_iter().flatten().filter(|case| case["path"][0] == outermost);
    let work = |case: &Value| case["values"].as_object().unwrap().values().next().map_or(0, |it| it.as_u64().unwrap());
    cases.map(|case| (case["path"].as_array().unwrap()[1..].into(), work(case))).collect()
}

#[test]
fn cases_nest_and_those_with_one_path_are_one() {
    let cases = cases_of("nest", || {
        WORK.add(1);
        case("b", || WORK.add(10));
        case("a", || case("b", || WORK.add(100)));
        case('b', || assert_eq!(capture(|| WORK.add(1000)).1.value(&WORK), when_on(1000)));
        case("c", || uncounted(|| case("hidden", || WORK.add(5))));
    });
    let expected =
        [(json!([]), 1111), (json!(["a"]), 100), (json!(["a", "b"]), 100), (json!(["b"]), 1010), (json!(["c"]), 0)];
    assert_eq!(cases, when_on(expected.to_vec()));
}

#[test]
fn later_cases_are_not_under_a_guard_that_was_dropped_in_a_capture_or_a_case() {
    let cases = cases_of("dropped guard", || {
        let guard = Scope::named("a").entered();
        let _ = capture(|| drop(guard));
        let guard = Scope::named("b").entered();
        case("inner", || drop(guard));
        case("c", || WORK.inc());
    });
    let expected =
        [(json!([]), 1), (json!(["a"]), 0), (json!(["b"]), 0), (json!(["b", "inner"]), 0), (json!(["c"]), 1)];
    assert_eq!(cases, when_on(expected.to_vec()));
}

#[test]
fn any_text_is_a_name() {
    for name in [String::new(), "a > b".into(), "\"\n\0\u{202e}\\".into(), "é".repeat(500)] {
        let cases = cases_of(&format!("text {name}"), || case(&name, || WORK.inc()));
        assert_eq!(cases, when_on(vec![(json!([]), 1), (json!([name]), 1)]));
    }
}

#[test]
fn a_panic_leaves_the_case_and_keeps_its_counts() {
    let cases = cases_of("panic", || {
        let work = || {
            WORK.add(1);
            panic::resume_unwind(Box::new(()))
        };
        panic::catch_unwind(|| case("inner", work)).unwrap_err();
        WORK.add(10);
    });
    assert_eq!(cases, when_on(vec![(json!([]), 11), (json!(["inner"]), 1)]));
}

#[test]
fn cases_are_exact_on_a_pool_and_in_tasks() {
    let cases = cases_of("parallel", || {
        let outer = Scope::current();
        (0..3000).into_par_iter().for_each(|index| outer.run(|| case(index % 3, || WORK.inc())));
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
        let task = || async {
            for _ in 0..10 {
                WORK.inc();
                tokio::task::yield_now().await;
            }
        };
        let tasks: Vec<_> = (0..300).map(|index| runtime.spawn(Scope::named(index % 3).wrap(task()))).collect();
        tasks.into_iter().for_each(|task| runtime.block_on(task).unwrap());
    });
    assert_eq!(
        cases,
        when_on(vec![(json!([]), 6000), (json!(["0"]), 2000), (json!(["1"]), 2000), (json!(["2"]), 2000)])
    );
}

#[test]
fn a_remark_takes_its_function_from_the_innermost_case() {
    let emit = || remark!(missed, pass: "p", name: "N", "no");
    let ((), found) = capture_remarks(|| case("file", || case("main", emit)));
    let functions: Vec<_> = found.iter().map(|remark| remark.function()).collect();
    assert_eq!(functions, when_on(vec!["main"]));
}

#[test]
fn a_stolen_function_goes_beside_the_one_that_waits() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    let function = |name: u32| {
        case(format_args!("stolen {name:02}"), || {
            let scope = Scope::current();
            (0..16).into_par_iter().for_each(|_| {
                scope.run(|| WORK.inc());
                std::thread::sleep(std::time::Duration::from_micros(200));
            });
        });
    };
    set_active(true);
    pool.install(|| (0..60).into_par_iter().for_each(function));
    let record = Record::parse(&snapshot().render(Format::Record));
    let mut cases = record.0["cases"].as_array().cloned().unwrap_or_default();
    cases.retain(|case| case["path"].to_string().contains("stolen "));
    let found: Vec<_> = cases
        .iter()
        .map(|it| (it["path"].clone(), it["values"].as_object().unwrap().values().next().cloned()))
        .collect();
    assert_eq!(
        found,
        when_on(Vec::from_iter((0..60).map(|name| (json!([format!("stolen {name:02}")]), Some(json!(16))))))
    );
}

#[test]
fn a_capture_sees_a_case_that_looks_like_a_stolen_job() {
    fn unit(name: &str, work: impl FnOnce()) {
        case(name, work);
    }
    set_active(true);
    unit("looks like a module", || {
        let ((), inner) = stats_runtime::capture(|| {
            let _for_workers = Scope::current();
            unit("looks like a function", || WORK.inc());
        });
        assert_eq!(inner.value(&WORK), when_on(1));
    });
}

#[test]
fn recursion_inside_another_case_always_nests() {
    fn descend(depth: u32, step: fn(&dyn Fn())) {
        case(depth, || if depth < 2 { step(&|| descend(depth + 1, step)) } else { WORK.inc() });
    }
    let nested = when_on(vec![(json!([]), 1), (json!(["1"]), 1), (json!(["1", "2"]), 1)]);
    assert_eq!(cases_of("plain", || descend(1, |next| next())), nested);
    assert_eq!(cases_of("through run", || descend(1, |next| Scope::current().run(next))), nested);
    let with_a_helper: fn(&dyn Fn()) = |next| Scope::current().run(|| (drop(Scope::current()), next()).1);
    assert_eq!(cases_of("through run, after a join", || descend(1, with_a_helper)), nested);
    let lent_again: fn(&dyn Fn()) = |next| Scope::current().run(|| (Scope::current(), next()).1);
    assert_eq!(cases_of("through run, and lent again", || descend(1, lent_again)), nested);
    let in_a_new_scope: fn(&dyn Fn()) = |next| Scope::new().run(|| (Scope::current(), next()).1);
    assert_eq!(cases_of("through a new scope", || descend(1, in_a_new_scope)), nested);
    assert_eq!(cases_of("after a join", || descend(1, |next| (drop(Scope::current()), next()).1)), nested);
    let elsewhere: fn(&dyn Fn()) = |next| {
        let scope = Scope::current();
        std::thread::spawn(|| drop(scope)).join().unwrap();
        next();
    };
    assert_eq!(cases_of("dropped elsewhere", || descend(1, elsewhere)), nested);
    assert_eq!(cases_of("handed out", || descend(1, |next| (Scope::current(), next()).1)), nested);
}
