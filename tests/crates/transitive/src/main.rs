fn main() {
    library::work();
}
