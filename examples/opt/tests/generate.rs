//! Random programs. Most run to their end; the others use something that they have freed.

use fastrand::Rng;

const FUNCTIONS: usize = 5;

/// Odd-numbered functions are coroutines. A function uses only earlier ones, so every program ends.
pub fn program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = String::new();
    for index in 0..FUNCTIONS {
        let keyword = if index % 2 == 1 { "coro" } else { "func" };
        text += &format!("{keyword} @f{index}(%n, %p, %o) {{\n{}}}\n", body(&mut random, index));
    }
    let setup = "%n = add 1, 2\n%p = alloca 4\n%o = object 0\nretain %o\n";
    text + &format!("func @main() {{\n{setup}{}}}\n", body(&mut random, FUNCTIONS + 1))
}

fn body(random: &mut Rng, index: usize) -> String {
    let mut integers = vec!["%n".to_owned(), "2".into(), "-7".into()];
    let mut arrays = vec!["%p".to_owned()];
    let mut objects = vec!["%o".to_owned()];
    // What the function undoes before it returns.
    let mut cleanup = Vec::new();
    let mut lines = Vec::new();

    for number in 0..random.usize(1..4 + 4 * index) {
        let new = format!("%v{number}");
        let [a, b, array, object] =
            [&integers, &integers, &arrays, &objects].map(|pool| random.choice(pool).unwrap().clone());
        let (slot, callee) = (random.usize(..4), random.usize(..index.clamp(1, FUNCTIONS)));
        let mut define = |pool: &mut Vec<String>, value: String| {
            lines.push(format!("{new} = {value}"));
            pool.push(new.clone());
        };
        match random.u8(..16) {
            0 => define(&mut integers, format!("{} {a}, {b}", random.choice(["add", "sub", "mul"]).unwrap())),
            1 => define(&mut arrays, "alloca 4".into()),
            2 | 3 => {
                define(&mut integers, format!("load {array}[{slot}]"));
                lines.push(format!("print {new}"));
            }
            4 | 5 => lines.push(format!("store {array}[{slot}], {a}")),
            6 => lines.push(format!("sort {array}[{slot}..{}]", random.usize(slot + 1..=4))),
            7 => {
                lines.extend([format!("{new}.box = alloca 2"), format!("store {new}.box[1], {array}")]);
                lines.push(format!("{new} = load {new}.box[1]"));
                arrays.push(new);
            }
            8 => {
                define(&mut objects, format!("object {a}"));
                cleanup.extend(random.bool().then(|| format!("release {new}")));
            }
            9 => {
                lines.push(format!("retain {object}"));
                cleanup.push(format!("release {object}"));
            }
            10 => lines.push(format!("{} {object}", if random.u8(..3) == 0 { "release" } else { "print" })),
            11 => lines.extend(cleanup.pop()),
            12 if index % 2 == 1 => lines.push(format!("yield {a}")),
            13.. if index > 0 && callee % 2 == 0 => {
                let mark = if random.u8(..8) == 0 { "noduplicate" } else { "" };
                define(&mut integers, format!("call @f{callee}({a}, {array}, {object}) {mark}"));
            }
            13.. if index > 0 => {
                let mark = if random.bool() { "elide_safe" } else { "" };
                lines.push(format!("{new}.c = coro.new @f{callee}({a}, {array}, {object}) {mark}"));
                lines.push(format!("{new} = coro.resume {new}.c"));
                cleanup.extend((random.u8(..4) > 0).then(|| format!("coro.destroy {new}.c")));
                integers.push(new);
            }
            _ => lines.push(format!("print {a}")),
        }
    }
    lines.extend(cleanup.into_iter().rev());
    lines.push(format!("ret {}\n", integers.last().unwrap()));
    lines.join("\n")
}
