use std::path::Path;
use std::thread;

use dylib_runtime as _;
use libloading::Library;
use stats_runtime::{Counter, Format, Scope, capture_remarks, remark, remarks, snapshot, statistic};

#[statistic(group = "host")]
static LOADS: Counter;

stats_runtime::count_allocations!();

/// Loads the plugin for one call of a function of the type `F`.
fn with_plugin<F: Copy, T>(path: &Path, function: &str, call: impl FnOnce(F) -> T) -> T {
    LOADS.inc();
    // SAFETY: the same compiler built the plugin, and each caller gives the function's own type.
    unsafe {
        let plugin = Library::new(path).unwrap();
        call(*plugin.get::<F>(function.as_bytes()).unwrap())
    }
}

fn is_loaded(path: &Path) -> bool {
    std::fs::read_to_string("/proc/self/maps").unwrap().contains(path.file_name().unwrap().to_str().unwrap())
}

fn main() {
    let arguments = Vec::from_iter(std::env::args());
    let [path, rebuilt] = [1, 2].map(|index| Path::new(&arguments[index]));
    let work = |load| {
        with_plugin(if load == 3 { rebuilt } else { path }, "work", |work: fn(u32) -> (u64, i64, u64)| work(load))
    };

    let (read, captured) = capture_remarks(|| work(1));
    assert!(!is_loaded(path), "a plugin that stays loaded proves nothing");
    assert_eq!(read, (1, 2, 1));
    assert_eq!((captured[0].pass(), captured[0].argument("load")), ("plugin", Some("1")));
    let first = snapshot();
    assert_eq!(thread::scope(|threads| threads.spawn(|| work(2)).join().unwrap()), (2, 4, 2));
    assert_eq!(work(3), (3, 6, 3));

    // A scope that has been lent is searched for the line that opened it.
    let scope = with_plugin(path, "open_scope", |open: fn() -> Scope| open());
    scope.run(|| {
        let _lent = Scope::current();
        Scope::named("in the host").run(|| LOADS.inc());
    });
    // This marks each call site that the runtime knows.
    remarks::print("missed");
    assert!(!is_loaded(path));

    let [first, last] = [first, snapshot()].map(|snapshot| snapshot.render(Format::Json).to_string());
    assert!(first.contains(r#""plugin.CALLS": 1,"#), "{first}");
    let wanted = [
        ("host.LOADS", 5),
        ("plugin.CALLS", 3),
        ("plugin.LARGEST", 3),
        ("plugin.LEVEL.peak", 6),
        ("plugin.HITS.whole", 3),
        ("plugin.SIZES.sum", 6),
        ("plugin.TIME.calls", 3),
        ("plugin.COLORS.Green", 2),
        ("plugin.NAMES.always", 3),
        ("plugin.NAMES.load 2", 1),
        ("plugin.Fold::apply", 3),
        ("plugin.Sink::apply", 3),
    ];
    for (key, value) in wanted {
        assert!(
            last.lines().any(|line| line.trim().trim_end_matches(',') == format!("\"{key}\": {value}")),
            "{key}: {last}"
        );
    }

    if let Some(function) = arguments.get(3) {
        // Code cannot be copied, so a plugin that has given the runtime some stays loaded.
        with_plugin(path, function, |set: fn()| set());
        remark!(passed, pass: "host", name: "Unloaded", function: "main", "unloaded");
    }
}
