//! A model as bytes. docs/model-format.md gives the layout.

use faer::Mat;

use super::expansion::{Expansion, Term};
use crate::bags::input::instances::Anchors;
use crate::bags::{Classifier, Labels, Pooling, Position, Setting};
use crate::run::{Error, ErrorKind, Report, Result, memory};
use crate::space::kernel::KernelKind;
use crate::space::scaling::Scaling;

const MAGIC: &[u8; 8] = b"REPSELBC";
const VERSION: u32 = 1;
const HEADER: usize = MAGIC.len() + 4 + 8;
const CHECKSUM: usize = 4;
const KERNELS: [KernelKind; 4] =
    [KernelKind::Linear, KernelKind::Rbf, KernelKind::Chi2, KernelKind::Precomputed];
const POOLINGS: [Pooling; 3] = [Pooling::Normalized, Pooling::Sum, Pooling::Mean];

impl Classifier {
    /// The whole model, labels included, in a form that any platform and later version loads.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Expansion { kind, pooling, scaling, anchors, terms } = &self.expansion;
        let width = anchors.values.nrows() + terms.len() * self.classes.count() + 3;
        memory::ensure::<f64>(&[2, anchors.count(), width], "the saved model")?;
        let mut out = Writer([&MAGIC[..], &VERSION.to_le_bytes(), &[0; 8]].concat());
        out.counts([code(&KERNELS, kind), code(&POOLINGS, pooling), self.features]);
        out.labels(&self.classes);
        out.numbers(scaling.shift.iter().chain(&scaling.factor).copied());
        out.counts([scaling.axes.as_ref().map_or(0, Mat::ncols)]);
        scaling.axes.iter().for_each(|axes| out.matrix(axes));
        out.counts([self.positions.len()]);
        out.counts(self.positions.iter().flat_map(|at| [at.bag, at.instance, at.row]));
        out.matrix(&anchors.values);
        out.counts([terms.len()]);
        for term in terms {
            out.numbers([term.gamma].into_iter().chain(term.intercepts.iter().copied()));
            out.matrix(&term.weights);
        }
        out.counts([self.settings.len()]);
        for setting in &self.settings {
            out.numbers([setting.gamma, setting.mu, setting.regularization, setting.share]);
            out.numbers([setting.accuracy, setting.log_loss].map(|score| score.unwrap_or(-1.0)));
        }
        out.numbers([self.report.objective, self.report.gap]);
        out.counts([self.report.iterations, self.report.converged.into()]);
        let mut bytes = out.0;
        let length = (bytes.len() + CHECKSUM) as u64;
        bytes[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Loads what [`Classifier::to_bytes`] gave. Any other bytes are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut input = Reader(body(bytes)?);
        // A matrix pads each column, so it can take several times the space of its bytes.
        memory::ensure::<u8>(&[2, bytes.len()], "the model")?;
        let (kind, pooling) = (input.choice(&KERNELS)?, input.choice(&POOLINGS)?);
        let (features, classes) = (input.count()?, input.labels()?);
        let scaling = input.scaling(if kind == KernelKind::Precomputed { 0 } else { features })?;
        let positions = input.list(|input| {
            Ok(Position { bag: input.count()?, instance: input.count()?, row: input.count()? })
        })?;
        let columns: Vec<usize> = positions.iter().map(|position| position.row).collect();
        let values = input.matrix(scaling.output_dim(), positions.len())?;
        let terms = input.list(|input| {
            let (gamma, intercepts) = (input.number()?, input.numbers(classes.count())?);
            Ok(Term { gamma, intercepts, weights: input.matrix(positions.len(), classes.count())? })
        })?;
        let settings = input.list(Reader::setting)?;
        let (objective, gap, iterations) = (input.number()?, input.number()?, input.count()?);
        let report =
            Report { objective, gap, iterations, converged: input.choice(&[false, true])? };
        let is_whole = input.0.is_empty()
            && features > 0
            && !settings.is_empty()
            && !terms.is_empty()
            && terms.iter().all(|term| term.gamma > 0.0)
            && (kind != KernelKind::Precomputed || columns.iter().all(|&column| column < features));
        let expansion =
            Expansion { kind, pooling, scaling, anchors: Anchors { values, columns }, terms };
        let model = Self { classes, features, expansion, positions, settings, report };
        if is_whole { Ok(model) } else { Err(damaged("its parts do not agree")) }
    }
}

fn code<T: PartialEq>(choices: &[T], chosen: &T) -> usize {
    choices.iter().take_while(|&choice| choice != chosen).count()
}

fn damaged(cause: &str) -> Error {
    Error::new(ErrorKind::InvalidModel, format!("the model is damaged: {cause}"))
}

/// What lies between a valid header and a matching checksum.
fn body(bytes: &[u8]) -> Result<&[u8]> {
    let invalid = |text: String| Err(Error::new(ErrorKind::InvalidModel, text));
    let size = bytes.len();
    if !bytes.starts_with(&MAGIC[..size.min(MAGIC.len())]) {
        return invalid("these bytes are not a repsel bag model".into());
    }
    if size < HEADER + CHECKSUM {
        return invalid(format!("the model is truncated: it has only {size} bytes"));
    }
    let mut header = Reader(&bytes[MAGIC.len()..]);
    let (version, length) =
        (u32::from_le_bytes(header.take()?), u64::from_le_bytes(header.take()?));
    if version > VERSION {
        return invalid(format!(
            "the model has format {version}, newer than the format {VERSION} that this repsel reads"
        ));
    }
    if (size as u64) < length {
        return invalid(format!("the model is truncated: it has {size} of its {length} bytes"));
    }
    let (content, checksum) = bytes.split_at(size - CHECKSUM);
    if version != VERSION
        || size as u64 != length
        || checksum != crc32fast::hash(content).to_le_bytes()
    {
        return Err(damaged("its checksum does not match"));
    }
    Ok(&content[HEADER..])
}

struct Writer(Vec<u8>);

impl Writer {
    fn counts(&mut self, counts: impl IntoIterator<Item = usize>) {
        self.0.extend(counts.into_iter().flat_map(|count| (count as u64).to_le_bytes()));
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) {
        self.0.extend(numbers.into_iter().flat_map(f64::to_le_bytes));
    }

    fn matrix(&mut self, matrix: &Mat<f64>) {
        matrix.col_iter().for_each(|column| self.numbers(column.iter().copied()));
    }

    fn labels(&mut self, labels: &Labels) {
        self.counts([matches!(labels, Labels::Texts(_)).into(), labels.count()]);
        match labels {
            Labels::Numbers(numbers) => self.numbers(numbers.iter().copied()),
            Labels::Texts(texts) => texts.iter().for_each(|text| {
                self.counts([text.len()]);
                self.0.extend(text.bytes());
            }),
        }
    }
}

/// Nothing is allocated for a count until the bytes that it promises have been seen.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| damaged("a part runs past its end"))
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.bytes(N).map(|bytes| bytes.as_chunks().0[0])
    }

    fn count(&mut self) -> Result<usize> {
        usize::try_from(u64::from_le_bytes(self.take()?))
            .map_err(|_| damaged("a count is too large"))
    }

    fn number(&mut self) -> Result<f64> {
        let number = f64::from_le_bytes(self.take()?);
        if number.is_finite() { Ok(number) } else { Err(damaged("a number is not finite")) }
    }

    fn numbers(&mut self, count: usize) -> Result<Vec<f64>> {
        (0..count).map(|_| self.number()).collect()
    }

    fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        choices.get(self.count()?).copied().ok_or_else(|| damaged("a code is unknown"))
    }

    fn list<T>(&mut self, entry: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| entry(self)).collect()
    }

    fn matrix(&mut self, rows: usize, cols: usize) -> Result<Mat<f64>> {
        let entries = self.numbers(rows.saturating_mul(cols))?;
        Ok(Mat::from_fn(rows, cols, |i, j| entries[j * rows + i]))
    }

    fn labels(&mut self) -> Result<Labels> {
        let labels = match self.choice(&[false, true])? {
            false => Labels::Numbers(self.list(Self::number)?),
            true => Labels::Texts(self.list(|input| {
                let length = input.count()?;
                String::from_utf8(input.bytes(length)?.into())
                    .map_err(|_| damaged("a label is not UTF-8"))
            })?),
        };
        let is_valid = labels.count() >= 2 && labels.first_unusable().is_none();
        if is_valid { Ok(labels) } else { Err(damaged("its classes are not valid")) }
    }

    fn scaling(&mut self, dim: usize) -> Result<Scaling> {
        let (shift, factor) = (self.numbers(dim)?, self.numbers(dim)?);
        let axes = match self.count()? {
            0 => None,
            components if components <= dim => Some(self.matrix(dim, components)?),
            _ => return Err(damaged("it has more components than features")),
        };
        Ok(Scaling { shift, factor, axes })
    }

    fn setting(&mut self) -> Result<Setting> {
        let values = self.numbers(6)?;
        let [accuracy, log_loss] =
            [values[4], values[5]].map(|score| (score >= 0.0).then_some(score));
        Ok(Setting {
            gamma: values[0],
            mu: values[1],
            regularization: values[2],
            share: values[3],
            accuracy,
            log_loss,
        })
    }
}
