use dormant as _;

fn main() {
    library::work();
    library::work();
}
