//! `#[rewrite]`, `fired` and `#[stats_test]`.
#![deny(warnings)]

mod support;

use std::fmt::{Debug, Display};
use std::num::ParseIntError;
use std::panic::{Location, catch_unwind};

use stats_runtime::*;
use support::{counts_of, when_on};

#[test]
fn it_fires_by_what_it_returns_on_every_way_out() {
    macro_rules! done {
        () => {
            return true
        };
    }
    #[rewrite]
    fn flag(number: u8) -> bool {
        #![allow(clippy::needless_return)]
        if number == 0 {
            done!();
        }
        return number == 1;
    }
    #[rewrite(better = higher, describe = text)]
    fn half(text: &str) -> Result<Option<u8>, ParseIntError> {
        let number: u8 = text.parse()?;
        Ok((number & 1 == 0).then_some(number / 2))
    }
    #[rewrite]
    fn unit(text: &str) -> Result<(), Box<dyn std::error::Error>> {
        fired();
        text.parse::<u8>()?;
        Ok(())
    }
    let seen = counts_of(|| {
        assert_eq!([0, 1, 2].map(flag), [true, true, false]);
        assert_eq!(["4", "3", "x"].map(|text| half(text).ok()), [Some(Some(2)), Some(None), None]);
        assert!(unit("1").is_ok() && unit("x").is_err());
    });
    assert_eq!(seen, when_on("flag=2 half=1 unit=1"));
}

#[test]
fn any_signature_will_do() {
    struct Stack<T>(Vec<T>);
    impl<T: Debug> Stack<T> {
        #[rewrite(describe = format_args!("{:?}", self.0))]
        #[must_use]
        fn top(&mut self) -> Option<&mut T> {
            self.0.last_mut()
        }
        #[rewrite]
        fn into_items<const N: usize, F: Fn(&T) -> bool>(self, keep: F) -> Option<impl Iterator<Item = T>>
        where
            T: Sized,
        {
            Some(self.0.into_iter().filter(move |item| keep(item)).take(N))
        }
    }
    #[rewrite(describe = std::convert::identity::<Result<u8, u8>>(Ok(first + 1)).is_ok())]
    fn boxed((first, _): (u8, u8), _: impl Sized) -> Option<Box<dyn Display>> {
        Some(Box::new(first))
    }
    #[rewrite]
    unsafe extern "C" fn r#raw(flag: *const bool) -> bool {
        // SAFETY: as the caller promises.
        unsafe { *flag }
    }
    macro_rules! generate {
        ($name:ident($argument:ident) -> $output:ty $body:block) => {
            #[rewrite]
            fn $name($argument: bool) -> $output $body
        };
    }
    generate!(generated(flag) -> bool { flag });

    let seen = counts_of(|| {
        let mut stack = Stack(vec![1, 2]);
        *stack.top().unwrap() += 1;
        assert_eq!(stack.into_items::<5, _>(|item| *item > 1).unwrap().collect::<Vec<_>>(), [3]);
        assert!(Stack(vec!["a"]).top().is_some() && boxed((1, 2), ()).is_some() && generated(true));
        // SAFETY: the pointer is to a `bool`.
        assert!(unsafe { raw(&true) });
    });
    assert_eq!(seen, when_on("boxed=1 generated=1 into_items=1 raw=1 top=2"));
}

#[test]
fn a_method_may_return_a_borrow_however_it_uses_its_receiver() {
    #[derive(Debug)]
    struct Node(u8, Option<Box<Node>>);
    impl Node {
        #[rewrite]
        fn last<'a>(mut self: &'a mut Self, at_least: &u8) -> Option<&'a mut u8> {
            while self.1.is_some() {
                self = self.1.as_mut()?;
            }
            (self.0 >= *at_least).then_some(&mut self.0)
        }
        #[rewrite]
        fn logged(&mut self, log: &mut String) -> Option<&mut u8> {
            *log = format!("{self:?}");
            Some(&mut self.0)
        }
    }
    #[derive(Debug)]
    struct Cursor<'a>(&'a mut [u8]);
    impl<'a> Cursor<'a> {
        #[rewrite]
        fn first(self, log: &mut String) -> Option<&'a mut u8> {
            *log = format!("{self:?}");
            self.0.first_mut()
        }
    }
    #[rewrite]
    fn second(#[cfg(test)] mut bytes: &mut [u8]) -> Option<&mut u8> {
        bytes = bytes.get_mut(1..)?;
        bytes.first_mut()
    }

    let (mut list, mut bytes, mut log) = (Node(1, Some(Box::new(Node(2, None)))), [3, 4], String::new());
    let seen = counts_of(|| {
        *list.last(&0).unwrap() += 10;
        *list.logged(&mut log).unwrap() += 10;
        *Cursor(&mut bytes).first(&mut log).unwrap() += 10;
        *second(&mut bytes).unwrap() += 10;
    });
    assert_eq!((list.0, list.1.unwrap().0, bytes), (11, 12, [13, 14]));
    assert_eq!(seen, when_on("first=1 last=1 logged=1 second=1"));
}

#[test]
fn a_receiver_is_dropped_whole_and_last_even_if_one_field_is_used() {
    struct Noted<'a>(&'a std::cell::RefCell<String>, char);
    impl Drop for Noted<'_> {
        fn drop(&mut self) {
            self.0.borrow_mut().push(self.1);
        }
    }
    struct Pair<'a>(#[allow(dead_code)] Noted<'a>, Noted<'a>);
    impl Pair<'_> {
        #[rewrite]
        fn compare(self, other: Noted<'_>) -> bool {
            std::ptr::eq(&self.1, &other)
        }
    }
    let log = Default::default();
    assert!(!Pair(Noted(&log, 'a'), Noted(&log, 'b')).compare(Noted(&log, 'o')));
    assert_eq!(log.take(), "oab");
}

#[test]
fn a_type_may_hold_any_constant_expression() {
    const IS_SHORT: bool = true;
    #[rewrite(describe = size_of::<[u8; if IS_SHORT { 1 } else { 2 }]>())]
    fn lengths<
        T: Into<
            [u8; match 1 {
                1 => 1,
                _ => 2,
            }],
        >,
        F: Fn(u8, u8) -> Result<u8, u8>,
    >(
        plain: [u8; if IS_SHORT { 1 } else { 2 }],
        nested: Result<&[u8; [1, 2][1]], fn(u8) -> u8>,
        qualified: <[u8; [1, 2][0]] as IntoIterator>::Item,
        bounded: T,
        add: F,
    ) -> Option<[u8; if 1 < 2 { 1 } else { 2 }]> {
        Some([add(plain[0] + nested.ok()?[1], qualified + bounded.into()[0]).ok()?])
    }
    let seen = counts_of(|| assert_eq!(lengths([1], Ok(&[0, 2]), 3, [4], |a, b| Ok(a + b)), Some([10])));
    assert_eq!(seen, when_on("lengths=1"));
}

#[test]
fn fired_marks_only_the_innermost() {
    #[rewrite]
    fn outer(work: fn()) {
        work();
    }
    #[rewrite]
    fn inner(work: fn()) {
        work();
    }
    #[rewrite]
    fn answering(answer: bool) -> bool {
        fired();
        answer
    }
    #[rewrite]
    fn countdown(number: u8) {
        if number & 1 == 1 {
            fired();
        }
        number.checked_sub(1).into_iter().for_each(countdown);
    }
    fn fire_and_panic() {
        fired();
        std::panic::resume_unwind(Box::new(()));
    }
    let cases: [(fn(), &str); 7] = [
        (|| (fired(), outer(|| ())).1, ""),
        (|| outer(|| (fired(), fired()).1), "outer=1"),
        (|| outer(|| inner(fired)), "inner=1"),
        (|| outer(|| (fired(), inner(|| ())).1), "outer=1"),
        (|| outer(|| _ = (answering(true), answering(false))), "answering=1"),
        (|| outer(|| _ = catch_unwind(|| inner(fire_and_panic))), ""),
        (|| countdown(6), "countdown=3"),
    ];
    for (work, expected) in cases {
        assert_eq!(counts_of(work), when_on(expected));
    }
    assert_eq!(counts_of(|| outer(|| std::thread::spawn(fired).join().unwrap())), "");
}

#[test]
fn arguments_and_temporaries_are_dropped_in_the_same_order() {
    struct Noted<'a>(&'a std::cell::RefCell<String>, char);
    impl Drop for Noted<'_> {
        fn drop(&mut self) {
            self.0.borrow_mut().push(self.1);
        }
    }
    macro_rules! twins {
        ($($name:ident: $(#[$attribute:meta])*;)*) => {
            impl Noted<'_> {$(
                $(#[$attribute])*
                fn $name(self, a: Self, _: Self, (c, _, d): (Self, Self, Self), mut e: Self, _unused: Self, moves: bool) -> bool {
                    let local = Noted(a.0, 'l');
                    e.1 = d.1.max(e.1);
                    if moves {
                        drop((a, c));
                    }
                    Noted(self.0, 't').1 == local.1
                }
            )*}
            for moves in [false, true] {
                let orders: [String; 3] = [$({
                    let log = Default::default();
                    let [this, a, b, c, d, e, f, g] = ['s', 'a', 'b', 'c', 'd', 'e', 'f', 'g'].map(|name| Noted(&log, name));
                    this.$name(a, b, (c, g, d), e, f, moves);
                    log.take()
                }),*];
                assert_eq!([&orders[0]; 2], [&orders[1], &orders[2]]);
            }
        };
    }
    twins!(plain: ; marked: #[rewrite]; tracked: #[rewrite] #[track_caller];);
}

#[test]
fn the_caller_is_still_tracked() {
    #[rewrite]
    #[track_caller]
    fn line(choice: u8) -> Option<u32> {
        fn helper() -> u8 {
            #![allow(clippy::needless_return)]
            return 1;
        }
        let is_two = |number: u8| {
            if number == 2 {
                return true;
            }
            false
        };
        match choice.checked_sub(helper())? {
            0 => return Some(Location::caller().line()),
            _ if None::<u8> == None::<u8> && choice == 200 || choice == 201 => return None,
            1 if is_two(choice) || choice == 9 => return None,
            _ => {}
        }
        Some(Location::caller().line())
    }
    let seen =
        counts_of(|| assert_eq!((line(0), line(1), line(2), line(3)), (None, Some(line!()), None, Some(line!()))));
    assert_eq!(seen, when_on("line=2"));
}

#[test]
fn namesakes_are_told_apart_unless_they_are_given_one_name() {
    trait Pass {
        fn apply(&self) -> bool;
    }
    struct Fold;
    struct Sink<T>(T);
    macro_rules! passes {
        ($($pass:ty),*) => {$(
            impl Pass for $pass {
                #[rewrite]
                fn apply(&self) -> bool {
                    true
                }
            }
            impl $pass {
                #[rewrite(name = "shared")]
                fn run(&self) -> bool {
                    self.apply()
                }
            }
        )*};
    }
    passes!(Fold, Sink<u8>, Sink<u16>);
    let seen = counts_of(|| assert!(Fold.run() && Sink(0_u8).run() && Sink(0_u16).run()));
    assert_eq!(seen.matches("::apply=1").count(), when_on(3), "{seen}");
    assert_eq!(seen.ends_with(" Fold::apply=1 shared=3"), ENABLED, "{seen}");
}

#[test]
fn a_programs_own_names_come_before_the_globs() {
    macro_rules! rewrite {
        () => {
            1
        };
    }
    fn fired() -> u8 {
        1
    }
    assert_eq!(rewrite!(), fired());
}

#[stats_test]
fn this_runs_only_when_on() {
    assert!(std::hint::black_box(ENABLED));
}

#[test]
#[cfg(not(in_process_only))]
fn a_marked_test_is_ignored_only_when_off() {
    let listing = std::process::Command::new(std::env::current_exe().unwrap()).args(["--list", "--ignored"]).output();
    assert_eq!(String::from_utf8(listing.unwrap().stdout).unwrap().contains("this_runs_only_when_on"), !ENABLED);
}

#[test]
fn entered_scopes_may_be_dropped_in_any_order() {
    #[statistic]
    static STEPS: Counter;
    let (outer, inner) = (Scope::new(), Scope::new());
    let seen = counts_of(|| {
        let stack = vec![outer.clone().entered(), inner.clone().entered()];
        STEPS.add(10);
        assert_eq!(stack[1].snapshot().value(&STEPS), when_on(10));
        drop(stack);
        STEPS.inc();
    });
    assert_eq!((seen, outer.snapshot().value(&STEPS)), (when_on("STEPS=1".into()), 0));
}

#[test]
fn a_unit_struct_as_a_pattern_is_dropped_once_and_attributes_change_no_order() {
    thread_local!(static DROPS: std::cell::RefCell<String> = const { std::cell::RefCell::new(String::new()) });
    struct Noted(char);
    impl Drop for Noted {
        fn drop(&mut self) {
            DROPS.with_borrow_mut(|drops| drops.push(self.0));
        }
    }
    struct Token;
    impl Drop for Token {
        fn drop(&mut self) {
            drop(Noted('t'));
        }
    }

    #[rewrite(name = "with_attributes")]
    fn fold(_a: Noted, #[cfg(any())] _b: Noted, #[expect(unused_variables)] c: Noted, Token: Token, _d: Noted) -> bool {
        true
    }
    fold(Noted('a'), Noted('c'), Token, Noted('d'));
    assert_eq!(DROPS.take(), "dtca");
}

#[test]
fn code_that_runs_only_on_request_fires_nothing() {
    #[rewrite]
    fn explain() {
        stats_runtime::remark!(missed, pass: "explain", name: "Value", "{value}", value = Firing);
    }
    struct Firing;
    impl std::fmt::Display for Firing {
        fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            fired();
            Ok(())
        }
    }
    assert_eq!(counts_of(|| drop(stats_runtime::capture_remarks(explain))), "");
}
