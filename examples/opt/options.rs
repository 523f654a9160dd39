//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use stats_runtime::Format;

use crate::passes::Pass;

pub const HELP: &str = "\
usage: opt [OPTION]... FILE...

Optimizes each file and prints the result.

  --passes=A,B         Run these passes. The default is all of them, in this order:
                       inline-cost,sroa,coro-annotation-elide,coro-elide,objc-arc
  --stats              Print statistics at exit
  --stats-json         The same, as JSON
  --remarks[=FILTER]   Print remarks: all, or those that a filter such as missed=coro selects
  --remarks-file=PATH  Append remarks to a file, as LLVM's YAML
  --print-inline-cost  Print the cost of each call, in any build
  --run                Run the result's @main instead of printing it

Functions are optimized in parallel. Only the order of remarks depends on that: RAYON_NUM_THREADS=1 fixes it.
";

#[derive(Debug, Default)]
pub struct Options {
    pub files: Vec<PathBuf>,
    pub passes: Vec<Pass>,
    pub stats: Option<Format>,
    pub remarks: Option<String>,
    pub remarks_file: Option<PathBuf>,
    pub print_inline_cost: bool,
    pub run: bool,
    pub help: bool,
}

impl Options {
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut options = Self { passes: Pass::ALL.to_vec(), ..Self::default() };
        for argument in arguments {
            match argument.to_str() {
                Some(flag) if flag.starts_with('-') => options.set(flag)?,
                _ => options.files.push(argument.into()),
            }
        }
        if options.files.is_empty() && !options.help {
            return Err("no input: name a file, such as examples/opt/samples/coro-elide.ir".into());
        }
        Ok(options)
    }

    fn set(&mut self, flag: &str) -> Result<(), String> {
        match flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))) {
            ("--passes", Some(list)) => {
                self.passes = list.split_terminator(',').map(str::parse).collect::<Result<_, _>>()?;
            }
            ("--stats", None) => self.stats = self.stats.or(Some(Format::Text)),
            ("--stats-json", None) => self.stats = Some(Format::Json),
            ("--remarks", filter) => self.remarks = Some(filter.unwrap_or("1").into()),
            ("--remarks-file", Some(path)) => self.remarks_file = Some(path.into()),
            ("--print-inline-cost", None) => self.print_inline_cost = true,
            ("--run", None) => self.run = true,
            ("--help" | "-h", None) => self.help = true,
            ("--passes" | "--remarks-file", None) => return Err(format!("`{flag}` needs a value: write `{flag}=...`")),
            _ => return Err(format!("unknown option `{flag}`: `--help` lists the options")),
        }
        Ok(())
    }
}
