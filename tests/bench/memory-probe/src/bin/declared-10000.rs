//! Serves the `captures` and `scale` sections with 10,000 counters declared.

memory_probe::modules!(a b c d e, {
    memory_probe::modules!(a b c d e f g h i j, {
        memory_probe::modules!(a b c d e f g h i j, {
            memory_probe::counters!(A B C D E F G H I J K L M N O P Q R S T);
        });
    });
});

fn main() {
    memory_probe::serve(&ALL.flatten());
}
