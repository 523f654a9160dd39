//! Bad programs get an error with its place, and never a panic.

use super::samples;
use crate::passes::Pass;
use crate::{interpreter, ir};

fn in_main(body: &str) -> String {
    format!("func @main() {{\n{body}\nret 0\n}}\ncoro @c() {{\nret 0\n}}\nfunc @f(%a) {{\nret %a\n}}")
}

#[test]
fn parse_errors_give_the_line_and_column() {
    let cases = [
        ("fn @f() {".into(), "1:1: expected `func` or `coro`, found `fn`"),
        ("func @f(%a %b) {".into(), "1:12: expected `,` or `)`, found `%b`"),
        ("func @f(%a, %a) {".into(), "1:13: `%a` is defined twice"),
        ("\nfunc @f() {\nret 0".into(), "2:1: `@f` has no closing `}`"),
        ("func @f() {\n}".into(), "2:1: expected `ret`, found `}`"),
        (in_main("ret 1"), "3:1: expected `}`, found `ret`"),
        (in_main("ret 1\n}\nfunc @main() {"), "4:1: `@main` is defined twice"),
        (in_main("  jump 3"), "2:3: expected an instruction, found `jump`"),
        (in_main("%größe = add 1 2"), "2:16: expected `,`, found `2`"),
        (in_main("%x = add %x, 1"), "2:10: `%x` is not defined"),
        (in_main("print 1 2"), "2:9: expected the end of the line, found `2`"),
        (
            in_main("print 9223372036854775808"),
            "2:7: expected a value or a 64-bit integer, found `9223372036854775808`",
        ),
        (in_main("%p = alloca 0"), "2:13: expected a number from 1 to 256, found `0`"),
        (in_main("%p = alloca 4\nsort %p[2..2]"), "3:12: expected a number from 3 to 256, found `2`"),
        (in_main("%x = print 1"), "2:1: `print` has no result: remove `%x =`"),
        (in_main("add 1, 2"), "2:1: `add` has a result: write `%x = add ...`"),
        (in_main("yield 1"), "2:1: only a coroutine can yield: write `coro @main`"),
        (in_main("%x = call @g()"), "2:1: `@g` is not defined"),
        (in_main("%x = call @f()"), "2:1: `@f` takes 1 argument(s), not 0"),
        (in_main("%x = call @c()"), "2:1: `@c` is a coroutine: use `coro.new`"),
        (in_main("%x = coro.new @f(1)"), "2:1: `@f` is not a coroutine: use `call`"),
    ];
    for (source, message) in cases {
        assert_eq!(ir::parse("", &source).unwrap_err().to_string(), message);
    }
}

#[test]
fn the_interpreter_catches_what_a_wrong_pass_would_cause() {
    let dangling =
        "%c = call @g()\n%x = coro.resume %c\nret 0\n}\nfunc @g() {\n%c = coro.new @c() stack\nret %c\n}\nfunc @h() {";
    let cases = [
        (dangling, "3:1: `%x = coro.resume %c` needs a suspended coroutine that has not returned"),
        ("%o = object 1\nrelease %o\nprint %o", "4:1: `print %o` needs a live object"),
        ("%p = alloca 1\n%x = load %p[1]", "3:1: `%x = load %p[1]` needs a live alloca that is large enough"),
        ("retain 1", "2:1: `retain 1` needs an operand of another type"),
        ("%x = call @main()", "2:1: gave up: over 100 nested calls or 1000000 steps"),
    ];
    for (body, message) in cases {
        let module = ir::parse("", &in_main(body)).unwrap();
        assert_eq!(interpreter::run(&module).result.unwrap_err().to_string(), message);
    }
}

#[test]
fn damaged_samples_are_refused_or_optimized() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut refused, mut optimized) = (0, 0);
    for (name, text) in samples() {
        let code: Vec<char> = ir::parse(&name, &text).unwrap().to_string().chars().collect();
        for _ in 0..400 {
            let mut damaged = code.clone();
            let at = random.usize(..code.len());
            match random.u8(..4) {
                0 => damaged.truncate(at),
                1 => _ = damaged.remove(at),
                _ => damaged[at] = random.choice("019-%@.,;()[]{}=\n\0é\u{2003}".chars().collect::<Vec<_>>()).unwrap(),
            }
            let Ok(mut module) = ir::parse(&name, &String::from_iter(damaged)) else {
                refused += 1;
                continue;
            };
            Pass::ALL.iter().for_each(|pass| pass.run(&mut module, false));
            interpreter::run(&ir::parse(&name, &module.to_string()).unwrap());
            optimized += 1;
        }
    }
    assert!(refused > 1000 && optimized > 50, "{refused} refused, {optimized} optimized");
}
