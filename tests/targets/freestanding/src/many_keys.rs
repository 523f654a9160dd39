//! More run-time keys than a static has words for. They need more memory than the heap in `heap.rs` has.

use stats_runtime::{ENABLED, Keyed, reset, snapshot, statistic};

#[statistic(group = "many")]
static KEYS: Keyed<str>;

pub fn check() {
    const CAPACITY: u64 = Keyed::<str>::CAPACITY as u64;
    let on = u64::from(ENABLED);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| (0..=CAPACITY).for_each(|number| KEYS.add(&number.to_string(), number + 1)));
        }
    });
    let counts = snapshot().value(&KEYS);
    for number in 0..CAPACITY {
        let key = number.to_string();
        assert_eq!([KEYS.get(&key), counts.get(&key)], [2 * (number + 1) * on; 2]);
    }
    assert_eq!(counts.overflow(), 2 * (CAPACITY + 1) * on);

    reset();
    KEYS.inc("5000");
    assert_eq!([KEYS.get("5000"), snapshot().value(&KEYS).total()], [on; 2]);
}
