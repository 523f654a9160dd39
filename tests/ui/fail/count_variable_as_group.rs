use stats_runtime::inline::count;

fn main() {
    let pass = "fold";
    count!(NUM_FOLDED, group = pass);
    println!("{pass}");
}
