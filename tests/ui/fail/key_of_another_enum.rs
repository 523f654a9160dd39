use stats_runtime::{Key, Keyed, statistic};

#[derive(Key)]
enum Reason {
    Recursive,
}

#[derive(Key)]
enum Opcode {
    Add,
}

#[statistic]
static MISSED: Keyed<Reason>;

fn main() {
    MISSED.inc(Opcode::Add);
}
