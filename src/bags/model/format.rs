//! A model as bytes. docs/model-format.md gives the layout.

use std::sync::Arc;

use faer::Mat;

use super::calibration::Calibration;
use super::classifier::Component;
use super::expansion::{Expansion, Term};
use crate::bags::input::instances::Anchors;
use crate::bags::{Classifier, Labels, Pooling, Position, Setting};
use crate::run::{Error, ErrorKind, Report, Result, memory};
use crate::space::kernel::KernelKind;
use crate::space::scaling::Scaling;

const MAGIC: &[u8; 8] = b"REPSELBC";
const VERSION: u32 = 2;
const HEADER: usize = MAGIC.len() + 4 + 8;
const CHECKSUM: usize = 4;
const KERNELS: [KernelKind; 4] =
    [KernelKind::Linear, KernelKind::Rbf, KernelKind::Chi2, KernelKind::Precomputed];
const POOLINGS: [Pooling; 4] = [Pooling::Normalized, Pooling::Sum, Pooling::Mean, Pooling::Softmax];
const WITNESS_CLASSES: [Option<usize>; 3] = [None, Some(0), Some(1)];

impl Classifier {
    /// The whole model, labels included, in a form that any platform and later version loads.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        memory::ensure::<f64>(&[2, self.size()], "the saved model")?;
        let mut out = Writer([&MAGIC[..], &VERSION.to_le_bytes(), &[0; 8]].concat());
        out.counts([code(&KERNELS, &self.components[0].expansion.kind), self.features]);
        out.labels(&self.classes);
        out.counts([self.feature_names.len()]);
        self.feature_names.iter().for_each(|name| out.text(name));
        out.counts([code(&WITNESS_CLASSES, &self.sole_witness_class)]);
        let scaling = &self.components[0].expansion.scaling;
        out.numbers(scaling.shift.iter().chain(&scaling.factor).copied());
        out.counts([scaling.axes.as_ref().map_or(0, Mat::ncols)]);
        scaling.axes.iter().for_each(|axes| out.matrix(axes));
        out.counts([self.components.len()]);
        self.components.iter().for_each(|component| out.component(component));
        out.counts([self.settings.len()]);
        for setting in &self.settings {
            out.counts([code(&POOLINGS, &setting.pooling)]);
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

    /// About how many numbers the model holds.
    pub(crate) fn size(&self) -> usize {
        let size = |Component { expansion: Expansion { anchors, terms, .. }, .. }: &Component| {
            anchors.count() * (anchors.values.nrows() + terms.len() * self.classes.count() + 3)
        };
        self.components.iter().map(size).sum()
    }

    /// Loads what [`Classifier::to_bytes`] gave. Any other bytes are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (version, mut input) = body(bytes)?;
        // A matrix pads each column, so it can take several times the space of its bytes.
        memory::ensure::<u8>(&[2, bytes.len()], "the model")?;
        let kind = input.choice(&KERNELS)?;
        // Format 1 has one pooling for the whole model, and lacks all that is read only without it.
        let only_pooling = (version == 1).then(|| input.choice(&POOLINGS[..3])).transpose()?;
        let (features, classes) = (input.count()?, input.labels()?);
        let (feature_names, sole_witness_class) = match only_pooling {
            Some(_) => (Vec::new(), None),
            None => (input.list(Reader::text)?, input.choice(&WITNESS_CLASSES)?),
        };
        let scaling =
            Arc::new(input.scaling(if kind == KernelKind::Precomputed { 0 } else { features })?);
        let component =
            |input: &mut Reader| input.component(kind, &scaling, classes.count(), only_pooling);
        let components =
            if version == 1 { vec![component(&mut input)?] } else { input.list(component)? };
        let settings = input.list(|input| input.setting(only_pooling))?;
        let (objective, gap, iterations) = (input.number()?, input.number()?, input.count()?);
        let report =
            Report { objective, gap, iterations, converged: input.choice(&[false, true])? };
        let is_sound =
            |Component { expansion: Expansion { terms, anchors, .. }, .. }: &Component| {
                !terms.is_empty()
                    && terms.iter().all(|term| term.gamma > 0.0)
                    && (kind != KernelKind::Precomputed
                        || anchors.columns.iter().all(|&column| column < features))
            };
        let is_whole = input.0.is_empty()
            && features > 0
            && [0, features].contains(&feature_names.len())
            && !settings.is_empty()
            && components.iter().any(|own| own.of_bags.scale != 0.0)
            && components.iter().all(is_sound);
        let model = Self {
            classes,
            features,
            feature_names,
            components,
            sole_witness_class,
            settings,
            report,
        };
        if is_whole { Ok(model) } else { Err(damaged("its parts do not agree")) }
    }
}

fn code<T: PartialEq>(choices: &[T], chosen: &T) -> usize {
    choices.iter().take_while(|&choice| choice != chosen).count()
}

fn damaged(cause: &str) -> Error {
    Error::new(ErrorKind::InvalidModel, format!("the model is damaged: {cause}"))
}

/// The format, and what lies between a valid header and a matching checksum.
fn body(bytes: &[u8]) -> Result<(u32, Reader<'_>)> {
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
    if version == 0 || size as u64 != length || checksum != crc32fast::hash(content).to_le_bytes() {
        return Err(damaged("its checksum does not match"));
    }
    Ok((version, Reader(&content[HEADER..])))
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

    fn component(&mut self, Component { expansion, positions, of_bags, of_instances }: &Component) {
        self.counts([code(&POOLINGS, &expansion.pooling), expansion.is_exact.into()]);
        for Calibration { scale, shifts } in [of_bags, of_instances] {
            self.numbers([scale].into_iter().chain(shifts).copied());
        }
        self.counts([positions.len()]);
        self.counts(positions.iter().flat_map(|at| [at.bag, at.instance, at.row]));
        self.matrix(&expansion.anchors.values);
        self.counts([expansion.terms.len()]);
        for term in &expansion.terms {
            self.numbers([term.gamma].into_iter().chain(term.intercepts.iter().copied()));
            self.matrix(&term.weights);
        }
    }

    fn labels(&mut self, labels: &Labels) {
        self.counts([matches!(labels, Labels::Texts(_)).into(), labels.count()]);
        match labels {
            Labels::Numbers(numbers) => self.numbers(numbers.iter().copied()),
            Labels::Texts(texts) => texts.iter().for_each(|text| self.text(text)),
        }
    }

    fn text(&mut self, text: &str) {
        self.counts([text.len()]);
        self.0.extend(text.bytes());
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

    fn text(&mut self) -> Result<String> {
        let length = self.count()?;
        let text = str::from_utf8(self.bytes(length)?).ok().filter(|text| !text.contains('\0'));
        text.map(String::from).ok_or_else(|| damaged("a text is not UTF-8, or has a NUL in it"))
    }

    fn calibration(&mut self, classes: usize) -> Result<Calibration> {
        Ok(Calibration { scale: self.number()?, shifts: self.numbers(classes)? })
    }

    fn component(
        &mut self,
        kind: KernelKind,
        scaling: &Arc<Scaling>,
        classes: usize,
        only_pooling: Option<Pooling>,
    ) -> Result<Component> {
        let identity = Calibration::identity(classes);
        let (pooling, is_exact, of_bags, of_instances) = match only_pooling {
            Some(pooling) => (pooling, true, identity.clone(), identity),
            None => (
                self.choice(&POOLINGS)?,
                self.choice(&[false, true])?,
                self.calibration(classes)?,
                self.calibration(classes)?,
            ),
        };
        let positions = self.list(|input| {
            Ok(Position { bag: input.count()?, instance: input.count()?, row: input.count()? })
        })?;
        let columns = positions.iter().map(|position| position.row).collect();
        let anchors =
            Anchors { values: self.matrix(scaling.output_dim(), positions.len())?, columns };
        let terms = self.list(|input| {
            let (gamma, intercepts) = (input.number()?, input.numbers(classes)?);
            Ok(Term { gamma, intercepts, weights: input.matrix(positions.len(), classes)? })
        })?;
        let expansion =
            Expansion { kind, pooling, is_exact, scaling: scaling.clone(), anchors, terms };
        Ok(Component { expansion, positions, of_bags, of_instances })
    }

    fn labels(&mut self) -> Result<Labels> {
        let labels = match self.choice(&[false, true])? {
            false => Labels::Numbers(self.list(Self::number)?),
            true => Labels::Texts(self.list(Self::text)?),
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

    fn setting(&mut self, only_pooling: Option<Pooling>) -> Result<Setting> {
        let pooling = only_pooling.map_or_else(|| self.choice(&POOLINGS), Ok)?;
        let values = self.numbers(6)?;
        let [accuracy, log_loss] =
            [values[4], values[5]].map(|score| (score >= 0.0).then_some(score));
        Ok(Setting {
            pooling,
            gamma: values[0],
            mu: values[1],
            regularization: values[2],
            share: values[3],
            accuracy,
            log_loss,
        })
    }
}
