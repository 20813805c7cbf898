//! Cuts a needs.json into batches of needs while it is read, so that all cores parse it and the
//! file is never in memory as a whole.
//!
//! It only follows braces and quotes. Whether the pieces are JSON is for their parser to say.

use std::io::Read;

/// The depths at which `needs` stands: at the top, and under `versions`.
const NEEDS_DEPTHS: [usize; 2] = [1, 3];

pub struct Batches<R> {
    input: R,
    batch_bytes: usize,
    /// Read and not yet handed out. What comes before `scanned` has been looked at.
    pending: Vec<u8>,
    scanned: usize,
    depth: usize,
    in_string: bool,
    /// The depth inside the `needs` object that is open.
    needs_depth: Option<usize>,
    /// The file with each `needs` object replaced by its number.
    pub envelope: Vec<u8>,
    pub objects: usize,
    /// The input was read to its end.
    pub is_whole: bool,
}

impl<R: Read> Batches<R> {
    pub fn new(input: R, batch_bytes: usize) -> Self {
        Self {
            input,
            batch_bytes,
            pending: Vec::new(),
            scanned: 0,
            depth: 0,
            in_string: false,
            needs_depth: None,
            envelope: Vec::new(),
            objects: 0,
            is_whole: false,
        }
    }

    /// The offset of the next brace outside a string.
    fn next_brace(&mut self) -> Option<usize> {
        loop {
            let rest = self.pending.get(self.scanned..).unwrap_or_default();
            let found = memchr::memchr3(b'{', b'}', b'\\', rest);
            let passed = &rest[..found.unwrap_or(rest.len())];
            self.in_string ^= memchr::memchr_iter(b'"', passed).count() % 2 == 1;
            self.scanned += passed.len();
            match found.map(|at| rest[at]) {
                Some(b'\\') => self.scanned += 2,
                Some(_) if self.in_string => self.scanned += 1,
                Some(_) => {
                    self.scanned += 1;
                    return Some(self.scanned - 1);
                }
                None => {
                    let limit = self.batch_bytes as u64 / 4 + 1;
                    let count =
                        self.input.by_ref().take(limit).read_to_end(&mut self.pending).ok()?;
                    if count == 0 {
                        self.is_whole = self.needs_depth.is_none();
                        return None;
                    }
                }
            }
        }
    }

    /// Takes what comes before `end`, and leaves the rest pending.
    fn take(&mut self, end: usize) -> Vec<u8> {
        let mut rest = Vec::with_capacity(self.batch_bytes * 3 / 2);
        rest.extend(&self.pending[end..]);
        self.pending.truncate(end);
        self.scanned -= end;
        std::mem::replace(&mut self.pending, rest)
    }
}

impl<R: Read> Iterator for Batches<R> {
    /// The number of a `needs` object, and a JSON object with some of its needs.
    type Item = (usize, Vec<u8>);

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(at) = self.next_brace() {
            let before = self.pending[..at].trim_ascii_end();
            if self.pending[at] == b'{' {
                let key = before.strip_suffix(b":").unwrap_or_default().trim_ascii_end();
                let opens = key.ends_with(b"\"needs\"") && NEEDS_DEPTHS.contains(&self.depth);
                self.depth += 1;
                if opens && self.needs_depth.is_none() {
                    let head = self.take(at);
                    self.envelope
                        .extend(head.into_iter().chain(format!("{} ", self.objects).bytes()));
                    (self.needs_depth, self.objects) = (Some(self.depth), self.objects + 1);
                }
                continue;
            }
            self.depth = self.depth.saturating_sub(1);
            if self.needs_depth.take_if(|depth| self.depth < *depth).is_some() {
                return Some((self.objects - 1, self.take(at + 1)));
            }
            // At `}, "`, the comma becomes the brace that opens the next batch.
            let goes_on = self.pending[at + 1..]
                .strip_prefix(b",")
                .is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""));
            if self.needs_depth == Some(self.depth) && at >= self.batch_bytes && goes_on {
                let mut batch = self.take(at + 1);
                batch.push(b'}');
                (self.pending[0], self.scanned) = (b'{', 1);
                return Some((self.objects - 1, batch));
            }
        }
        self.envelope.append(&mut self.pending);
        None
    }
}

/// A batch with only those of its needs in which one of `offsets`, which are sorted, lies.
pub fn around(batch: &[u8], offsets: impl Iterator<Item = usize>) -> Vec<u8> {
    let mut offsets = offsets.peekable();
    let mut scanner = Batches::new(batch, 1 << 12);
    let (mut kept, mut start, mut depth) = (Vec::new(), 1, 0);
    while let Some((&next, at)) =
        offsets.peek().and_then(|next| Some((next, scanner.next_brace()?)))
    {
        depth += if batch[at] == b'{' { 1 } else { -1 };
        if batch[at] == b'}' && depth == 1 {
            if next <= at {
                kept.push(
                    batch[start..=at]
                        .trim_ascii_start()
                        .strip_prefix(b",")
                        .unwrap_or(&batch[start..=at]),
                );
                while offsets.next_if(|&offset| offset <= at).is_some() {}
            }
            start = at + 1;
        }
    }
    [b"{", &kept.join(&b',')[..], b"}"].concat()
}
