fn main() {
    registers::values_survive_the_cold_path();
    registers::coroutines_count_on_the_thread_that_they_are_on();
    println!("exact");
}
