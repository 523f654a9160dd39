#!/usr/bin/env bash
# How often `--repeat 10` with a tolerance of 2% fails a real timer: on an unchanged program, and on one with 20% more work.
# usage: tests/bench/repeats.sh [COMPARISONS]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cargo build -q --manifest-path "$root/Cargo.toml" --package cargo-stats
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "${CARGO_TARGET_DIR:-$root/target}/debug/cargo-stats" "$folder"
cd "$folder"
mkdir -p timed/src timed/corpus && cd timed
cat > Cargo.toml <<EOF
[package]
name = "timed"
edition = "2024"

[dependencies]
stats-runtime = { path = "$root/stats-runtime" }
EOF
cat > src/main.rs <<'EOF'
#[stats_runtime::statistic]
static WORK: stats_runtime::Timer;

fn main() {
    let input = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    let mut numbers: Vec<u64> = (0..1000).collect();
    let _timer = WORK.start();
    for round in 0..input.trim().parse::<u64>().unwrap() * 100 {
        numbers.sort_by_key(|number| (number ^ round).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    }
    std::hint::black_box(numbers);
}
EOF
for size in 4 6 10; do echo $size > corpus/$size; done
cargo generate-lockfile -q
git init -q && git add . && git -c user.name=bench -c user.email= commit -qm base

for work in 100 120; do
    sed -i.old "s/\* 100 /* $work /" src/main.rs
    printf 'work %s%%, comparisons by exit code:' $work
    for _ in $(seq "${1:-100}"); do
        ../cargo-stats run -q --release --against HEAD --lower WORK --tolerance 2% --repeat 10 --each corpus -- {} > /dev/null &&
            echo 0 || echo $?
    done | sort | uniq -c | awk '{ printf " %s with %s", $1, $2 } END { print "" }'
done
