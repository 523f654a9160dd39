//! All cases, in a hash trie: each has four branches, chosen by two more bits of the hash. It grows without a lock.

use alloc::vec::Vec;
use core::fmt::{self, Display, Write};
use core::ptr;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU32, AtomicUsize};

use allocator_api2::boxed::Box;

use crate::backend::live::count::static_ref::StaticRef;
use crate::backend::live::count::{self, Heap, HeapVec, LiveCase, Muted, heap_vec};

/// Past this many, a new case's counts stay with the case around it.
pub const MAX_CASES: usize = 2_000_000;
const ROOT_BITS: u32 = 12;

static ROOTS: [StaticRef<Node>; 1 << ROOT_BITS] = [const { StaticRef::empty() }; 1 << ROOT_BITS];
/// How many have been asked for.
static COUNT: AtomicUsize = AtomicUsize::new(0);
/// The case that the whole process is in. It is not in the trie.
static WHOLE_PROCESS: StaticRef<Node> = StaticRef::empty();
static IS_TEST: AtomicBool = AtomicBool::new(false);

pub struct Node {
    pub case: LiveCase,
    hash: u32,
    /// The last round of the totals in which a scope had its name.
    entered: AtomicU32,
    branches: [StaticRef<Node>; 4],
}

/// Adds the case if it is new. `None` if there is no room for it.
pub fn find(parent: Option<&'static LiveCase>, name: &dyn Display) -> Option<&'static LiveCase> {
    let mut text = Text { short: [0; 96], length: 0, long: heap_vec() };
    {
        // A name is formatted only if someone asks for cases, so that must not change what is counted.
        let _muted = Muted::new();
        // A name that fails half-way is what it wrote.
        let _ = write!(text, "{name}");
    }
    let name = text.as_bytes();
    let hash = count::hash(address(parent), name) as u32;
    let (mut place, mut bits, mut ours) = (&ROOTS[hash as usize % ROOTS.len()], hash.rotate_right(ROOT_BITS), None);
    loop {
        let node = place.get_or_fill(|| {
            ours = ours.or_else(|| Node::new(parent, name, hash));
            ours
        })?;
        if node.hash == hash && node.case.name.as_bytes() == name && address(node.case.parent) == address(parent) {
            if !node.was_entered() {
                node.entered.store(count::round(), Relaxed);
            }
            return Some(&node.case);
        }
        (place, bits) = (&node.branches[bits as usize % 4], bits.rotate_right(2));
    }
}

impl Node {
    fn new(parent: Option<&'static LiveCase>, name: &[u8], hash: u32) -> Option<&'static Self> {
        let allocate = || {
            let mut text = heap_vec();
            text.try_reserve_exact(name.len()).ok()?;
            text.extend_from_slice(name);
            let case = LiveCase::new(core::str::from_utf8(text.leak()).ok()?, parent);
            let node = Self { case, hash, entered: AtomicU32::new(0), branches: [const { StaticRef::empty() }; 4] };
            Some(&*Box::leak(Box::try_new_in(node, Heap).ok()?))
        };
        let node = (COUNT.load(Relaxed) <= MAX_CASES && COUNT.fetch_add(1, Relaxed) < MAX_CASES).then(allocate)?;
        if node.is_none() {
            COUNT.fetch_max(MAX_CASES + 1, Relaxed);
        }
        node
    }

    /// Since the totals last started again.
    pub fn was_entered(&self) -> bool {
        self.entered.load(Relaxed) == count::round()
    }
}

/// In no particular order.
pub fn nodes() -> Vec<&'static Node> {
    let roots = if COUNT.load(Relaxed) > 0 { &ROOTS[..] } else { &[] };
    let (mut nodes, mut visited) = (Vec::from_iter(roots.iter().filter_map(StaticRef::get)), 0);
    while let Some(&node) = nodes.get(visited) {
        nodes.extend(node.branches.iter().filter_map(StaticRef::get));
        visited += 1;
    }
    nodes
}

pub fn count() -> usize {
    COUNT.load(Relaxed).min(MAX_CASES)
}

/// Whether writing them may take more than a moment.
pub fn are_many() -> bool {
    COUNT.load(Relaxed) > 1000
}

pub fn have_overflowed() -> bool {
    COUNT.load(Relaxed) > MAX_CASES
}

pub fn name_process(name: &str, is_test: bool) {
    IS_TEST.store(is_test, Relaxed);
    Node::new(None, name.as_bytes(), 0).inspect(|node| WHOLE_PROCESS.set(Some(node)));
}

pub fn is_test() -> bool {
    IS_TEST.load(Relaxed)
}

pub fn process_name() -> Option<&'static str> {
    WHOLE_PROCESS.get().map(|node| node.case.name)
}

pub fn address(case: Option<&LiveCase>) -> usize {
    case.map_or(0, |case| ptr::from_ref(case).addr())
}

/// Most names fit on the stack.
struct Text {
    short: [u8; 96],
    length: usize,
    long: HeapVec<u8>,
}

impl Text {
    fn as_bytes(&self) -> &[u8] {
        self.short.get(..self.length).unwrap_or(&self.long)
    }
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.length + text.len();
        if let Some(room) = self.short.get_mut(self.length..end) {
            room.copy_from_slice(text.as_bytes());
        } else {
            self.long.try_reserve(end - self.long.len()).map_err(|_| fmt::Error)?;
            self.long.extend_from_slice(self.short.get(..self.length).unwrap_or_default());
            self.long.extend_from_slice(text.as_bytes());
        }
        self.length = end;
        Ok(())
    }
}
