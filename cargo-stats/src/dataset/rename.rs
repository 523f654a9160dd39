//! Gives inputs and statistics other names, and keeps both lists in order.

use foldhash::HashMap;

use super::{Dataset, Statistic};

impl Dataset {
    /// `names` has the new name for each old one. No input has a new name yet. The rows of a file go with it.
    pub fn rename_inputs(&mut self, names: &HashMap<&str, &str>) {
        if names.is_empty() {
            return;
        }
        for case in &mut self.cases {
            if let Some(name) = names.get(&*case.path[0]) {
                case.path[0] = (*name).into();
            } else if let Some((file, row)) = case.path[0].split_once(" > ")
                && let Some(file) = names.get(file)
            {
                case.path[0] = format!("{file} > {row}");
            }
        }
        self.cases.sort_by(|a, b| a.path.cmp(&b.path));
    }

    /// Names the statistic in each of these columns as another is named.
    pub fn rename_statistics<'a>(&mut self, renames: impl Iterator<Item = (usize, &'a Statistic)>) {
        for (column, Statistic { key, declaration, .. }) in renames {
            let ours = &mut self.totals[column];
            ours.key = key.clone();
            ours.declaration = declaration.clone();
        }
        let mut totals: Vec<_> = std::mem::take(&mut self.totals).into_iter().enumerate().collect();
        totals.sort_by(|(_, a), (_, b)| (a.group(), a.name(), a.kind()).cmp(&(b.group(), b.name(), b.kind())));
        let mut columns = vec![None; totals.len()];
        for (column, (earlier, total)) in totals.into_iter().enumerate() {
            columns[earlier] = Some(column);
            self.totals.push(total);
        }
        for case in &mut self.cases {
            case.move_to(&columns);
        }
    }
}
