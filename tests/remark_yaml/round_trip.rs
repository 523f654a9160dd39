//! Any text, in any place, reads back unchanged through a YAML parser.

use stats_runtime::remark;
use yaml_rust2::YamlLoader;

use crate::written;

/// What YAML gives a meaning to, between bars.
const SYNTAX: &str = " | |\n|\n|\r|\t|'|\"|\\|#| #|:|: |-|- |?|,|[|]|{|}|&|*|!|>|%|@|`|~|=|<<|---|...|\0|\x1b|\x7f|\
                      \u{85}|\u{a0}|\u{2028}|\u{2029}|\u{feff}|\u{ffff}|é|😀|a|null|true";
const NUMBERS: &str = "0|1|7|9|.|_|e|E|-|+|0x|0o|0b|f|inf|nan|Inf|NaN|2024-01-01|,| ";
const LINES: &str = "\n|\n|\n|a|b| |  |#|- |...|---|: |é|'";

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn joined(&mut self, pieces: &str, most: usize) -> String {
        let pieces: Vec<_> = pieces.split('|').collect();
        (0..=self.below(most)).map(|_| pieces[self.below(pieces.len())]).collect()
    }

    fn characters(&mut self, bound: usize, most: usize) -> String {
        (0..=self.below(most)).map(|_| char::from_u32(self.below(bound) as u32).unwrap_or('|')).collect()
    }

    fn text(&mut self) -> String {
        match self.below(6) {
            0 | 1 => self.joined(SYNTAX, 5),
            2 => self.joined(NUMBERS, 4),
            3 => self.joined(LINES, 8) + "\n",
            4 => self.characters(0x100, 4),
            _ => self.characters(0x11_0000, 30),
        }
    }
}

#[test]
fn any_text_reads_back_unchanged() {
    let mut random = Random(1);
    let texts: Vec<_> = (0..6000).map(|_| random.text()).collect();
    let Some(yaml) = written(|| {
        for text in &texts {
            remark!(passed, pass: "p", name: text, function: text, loc: (text, 1, 2), "{text}{null}", null = text);
        }
    }) else {
        return;
    };
    assert!(yaml.matches(" |\n      ").count() > 100, "blocks are covered");

    let records = YamlLoader::load_from_str(&yaml).unwrap();
    assert_eq!(records.len(), texts.len());
    let changed = records.iter().zip(&texts).filter(|(record, text)| {
        let (file, arguments) = (&record["DebugLoc"]["File"], &record["Args"]);
        let places = [&record["Name"], &record["Function"], file, &arguments[0]["text"], &arguments[1]["null"]];
        places.iter().any(|place| place.as_str() != Some(text))
    });
    assert_eq!(changed.map(|(_, text)| &**text).collect::<Vec<_>>(), [""; 0]);
}
