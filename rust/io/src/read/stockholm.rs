//! Stockholm, as Pfam, Rfam, HMMER and Infernal write it.

use super::msa::Msa;
use crate::records::{first_word, words};
use crate::symbols::{Before, append_line};
use crate::{Input, LeftOut};
use seqgrain_core::Result;
use std::collections::HashMap;

/// The next alignment, or None at the end.
pub(super) fn read(input: &mut Input, left_out: &mut LeftOut) -> Result<Option<Msa>> {
    let mut msa = Msa { dots_are_gaps: true, ..Msa::default() };
    let (mut by_name, mut started) = (HashMap::new(), false);
    while input.advance()? {
        let line = input.line();
        if line == b"//" {
            if !msa.rows.is_empty() {
                return Ok(Some(msa));
            }
            started = false;
        } else if line[0] == b'#' {
            match words(line).take(3).collect::<Vec<_>>()[..] {
                [b"#=GC", b"RF", columns] => msa.reference_columns.extend(columns),
                [b"#", b"STOCKHOLM", ..] if !msa.rows.is_empty() => {
                    return Err(
                        input.error("an alignment starts before the last has ended with '//'")
                    );
                }
                [b"#", b"STOCKHOLM", ..] => started = true,
                _ => {}
            }
        } else {
            let name = first_word(line);
            let row = *by_name.entry(name.to_vec()).or_insert_with(|| {
                msa.names.push(name.to_vec());
                msa.rows.push(Vec::new());
                msa.rows.len() - 1
            });
            append_line(&line[name.len()..], Before::LineBreak, &mut msa.rows[row], 0, left_out)
                .map_err(|why| input.error(why))?;
        }
    }
    match started || !msa.rows.is_empty() {
        true => Err(input.file_error("Stockholm must end with '//'; is the file cut off?")),
        false => Ok(None),
    }
}
