//! Cells that are a header and then values: structs, functions, Failures, Ranges, Durations and
//! shared variables. Also the boxes of huge Floats.

use aipo_compiler::hir::{FuncId, TypeId};

use super::{Str, handle};
use crate::fault::{Outcome, Stop};
use crate::heap::{Header, Heap, Marker};
use crate::value::{Shape, Tag, Value};

/// On a struct: `init` has not ended.
pub const UNFINISHED: u8 = Header::OWN;
/// On a struct: users see it as a kind of its own.
pub const OPAQUE: u8 = Header::OWN << 1;
/// On a struct: it is the one value of a unit variant.
pub const UNIT: u8 = Header::OWN << 2;
/// On a bound method: the method is the library's.
const BUILT_IN: u8 = Header::OWN;

/// The offset of a record's value from the start of its cell.
pub const fn field_offset(index: u32) -> usize {
    size_of::<Header>() + index as usize * size_of::<Value>()
}

/// Any record.
#[derive(Clone, Copy)]
pub(crate) struct Record(*mut Header);

impl Record {
    /// `value` has a record's tag.
    #[inline(always)]
    pub fn of(value: Value) -> Record {
        debug_assert!(value.tag() >= Some(Tag::STRUCT));
        Record(value.header())
    }

    #[inline(always)]
    pub fn header(self) -> Header {
        // SAFETY: a record is a live cell.
        unsafe { *self.0 }
    }

    /// Bytecode only names fields that the record has, so the check is left to debug builds.
    #[inline(always)]
    fn slot(self, index: usize) -> *mut Value {
        debug_assert!(index < self.header().count.into());
        self.0.wrapping_add(1 + index).cast()
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        // SAFETY: the slot is within the record.
        unsafe { *self.slot(index) }
    }

    #[inline(always)]
    pub fn set(self, heap: &mut Heap, index: usize, value: Value) {
        // SAFETY: the slot is within the record.
        unsafe { *self.slot(index) = value };
        heap.remember(self.0);
    }
}

impl Heap {
    #[inline(always)]
    pub(crate) fn record(&mut self, header: Header, fields: impl ExactSizeIterator<Item = Value>) -> Value {
        let count = u16::try_from(fields.len()).expect("the compiler limits fields and captures");
        let cell = self.allocate(Header { count, ..header }, field_offset(count.into()));
        for (index, field) in fields.take(count.into()).enumerate() {
            // SAFETY: the cell has room for `count` values.
            unsafe { Record(cell).slot(index).write(field) };
        }
        Value::object(header.tag, cell)
    }

    #[inline(always)]
    pub(crate) fn record_of<const N: usize>(&mut self, tag: Tag, id: u32, fields: [Value; N]) -> Value {
        self.record(Header::new(tag, 0, id), fields.into_iter())
    }

    /// Faults unless it is finite.
    #[inline]
    pub fn float(&mut self, float: f64) -> Outcome<Value> {
        Value::small_float(float).map_or_else(|| self.huge_float(float), Ok)
    }

    #[cold]
    fn huge_float(&mut self, float: f64) -> Outcome<Value> {
        if !float.is_finite() {
            return Err(Stop::non_finite());
        }
        let cell = self.allocate(Header::new(Tag::HUGE_FLOAT, 0, 0), field_offset(1));
        // SAFETY: the cell has a word after its header.
        unsafe { cell.add(1).cast::<f64>().write(float) };
        Ok(Value::object(Tag::HUGE_FLOAT, cell))
    }

    pub fn duration(&mut self, seconds: f64) -> Outcome<Value> {
        let seconds = self.float(seconds)?;
        Ok(self.record_of(Tag::DURATION, 0, [seconds]))
    }

    pub fn range(&mut self, start: i64, end: i64) -> Range {
        Range(self.record_of(Tag::RANGE, 0, [Value::int(start), Value::int(end)]))
    }

    /// A Failure with the payload `none`.
    pub fn failure(&mut self, message: &str) -> Failure {
        let message = self.text(message);
        self.failure_with(message, Value::NONE)
    }

    pub fn failure_with(&mut self, message: Str, payload: Value) -> Failure {
        Failure(self.record_of(Tag::FAILURE, 0, [message.value(), payload, Value::NONE]))
    }

    pub(crate) fn bound_method(&mut self, method: FuncId, built_in: bool, receiver: Value) -> Value {
        let flags = if built_in { BUILT_IN } else { 0 };
        self.record(Header { flags, ..Header::new(Tag::BOUND, 0, method.as_u32()) }, [receiver].into_iter())
    }

    pub(crate) fn unit(&mut self, variant: TypeId) -> Value {
        let header = Header { flags: UNIT, ..Header::new(Tag::STRUCT, 0, Shape::of_type(variant).0) };
        self.record(header, [].into_iter())
    }
}

impl Value {
    pub(crate) fn as_huge_float(self) -> Option<f64> {
        // SAFETY: the tag says that a float follows the header.
        self.has_tag(Tag::HUGE_FLOAT).then(|| unsafe { *self.header().add(1).cast::<f64>() })
    }

    /// A value of any record, by its position.
    pub fn record_field(self, index: usize) -> Option<Value> {
        let record = (self.tag()? >= Tag::STRUCT).then(|| Record::of(self))?;
        (index < record.header().count.into())
            .then(|| self.as_struct().map_or_else(|| record.get(index), |it| it.field(index)))
    }

    /// A Duration's seconds.
    pub fn as_duration(self) -> Option<f64> {
        self.has_tag(Tag::DURATION).then(|| Record::of(self).get(0).as_float())?
    }
}

handle! {
    /// A struct, an opaque struct or an enum value.
    Struct, as_struct, |value| value.has_tag(Tag::STRUCT)
}

#[inline(always)]
fn as_stored(shape: Shape, index: usize, value: Value) -> Value {
    value
        .as_small_float()
        .filter(|_| shape.is_bare(index))
        .map_or(value, |float| Value::from_bits(float.to_bits()))
}

impl Struct {
    #[inline(always)]
    /// The same for all instances of its type.
    pub fn shape(self) -> Shape {
        self.layout().plain()
    }

    /// Its shape with its bare fields.
    #[inline(always)]
    pub fn layout(self) -> Shape {
        Shape(Record::of(self.0).header().id)
    }

    pub fn type_id(self) -> TypeId {
        self.shape().declared().expect("a struct has a declared type")
    }

    #[inline]
    pub fn field_count(self) -> usize {
        Record::of(self.0).header().count.into()
    }

    #[inline]
    pub fn field(self, index: usize) -> Value {
        assert!(index < self.field_count());
        let word = Record::of(self.0).get(index);
        if self.layout().is_bare(index) {
            Value::small_float(f64::from_bits(word.bits())).unwrap_or(Value::NONE)
        } else {
            word
        }
    }

    /// The words of its fields, unless some are bare. They hold until it changes.
    #[inline(always)]
    pub(crate) fn words<'a>(self) -> Option<&'a [u64]> {
        let first = self.0.header().wrapping_add(1).cast();
        // SAFETY: that many fields follow the header.
        (self.layout() == self.shape())
            .then(|| unsafe { std::slice::from_raw_parts(first, self.field_count()) })
    }

    pub fn fields(self) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator {
        (0..self.field_count()).map(move |index| self.field(index))
    }

    /// Stores without any of the language's checks.
    #[inline]
    pub fn set_field(self, heap: &mut Heap, index: usize, value: Value) {
        assert!(index < self.field_count());
        if self.would_change_shape(index, value) {
            self.change_shape(self.shape());
        }
        Record::of(self.0).set(heap, index, as_stored(self.layout(), index, value));
    }

    #[inline]
    pub(crate) fn would_change_shape(self, index: usize, value: Value) -> bool {
        self.layout().is_bare(index) && !value.is_small_float()
    }

    /// Takes a shape of its type, unless some value does not fit it.
    #[inline]
    pub(crate) fn make_bare(self, shape: Shape) -> bool {
        let fits =
            self.fields().enumerate().all(|(index, value)| !shape.is_bare(index) || value.is_small_float());
        if fits {
            self.change_shape(shape);
        }
        fits
    }

    fn change_shape(self, shape: Shape) {
        let record = Record::of(self.0);
        // SAFETY: each slot is within the record, and the new header describes what they then hold.
        unsafe {
            (0..self.field_count())
                .for_each(|index| *record.slot(index) = as_stored(shape, index, self.field(index)));
            (*record.0).id = shape.0;
        }
    }

    pub fn copy(self, heap: &mut Heap) -> Struct {
        let flags = Record::of(self.0).header().flags & OPAQUE;
        let words = (0..self.field_count()).map(|index| Record::of(self.0).get(index));
        Struct(heap.record(Header { flags, ..Header::new(Tag::STRUCT, 0, self.layout().0) }, words))
    }

    /// It is equal only to itself.
    #[inline(always)]
    pub fn is_unit(self) -> bool {
        Record::of(self.0).header().flags & UNIT != 0
    }

    #[inline(always)]
    pub fn is_opaque(self) -> bool {
        Record::of(self.0).header().flags & OPAQUE != 0
    }

    #[inline(always)]
    pub fn is_unfinished(self) -> bool {
        Record::of(self.0).header().flags & UNFINISHED != 0
    }

    pub(crate) fn finish(self) {
        // SAFETY: a struct is a live cell.
        unsafe { (*self.0.header()).flags &= !UNFINISHED };
    }
}

handle! {
    /// A named function, a closure or a bound method.
    Function, as_function,
    |value| value.has_tag(Tag::FUNCTION) || value.has_tag(Tag::CLOSURE) || value.has_tag(Tag::BOUND)
}

impl Function {
    #[inline(always)]
    pub fn id(self) -> FuncId {
        let named = self.0.has_tag(Tag::FUNCTION);
        FuncId::from_u32(if named { self.0.payload() as u32 } else { Record::of(self.0).header().id })
    }

    pub fn is_builtin_bound(self) -> bool {
        self.0.has_tag(Tag::BOUND) && Record::of(self.0).header().flags & BUILT_IN != 0
    }

    /// The receiver of a bound method.
    #[inline]
    pub fn receiver(self) -> Option<Value> {
        self.0.has_tag(Tag::BOUND).then(|| Record::of(self.0).get(0))
    }
}

handle!(Failure, as_failure, |value| value.is_failure());

impl Failure {
    pub const MESSAGE: u32 = 0;
    pub const PAYLOAD: u32 = 1;
    /// Where it was made, as a `Place`; `none` until user code raises one that the library made.
    pub const ORIGIN: u32 = 2;

    pub fn message(self) -> Str {
        Record::of(self.0).get(Self::MESSAGE as usize).as_str().expect("a message is a String")
    }

    pub fn payload(self) -> Value {
        Record::of(self.0).get(Self::PAYLOAD as usize)
    }

    pub(crate) fn origin(self) -> Value {
        Record::of(self.0).get(Self::ORIGIN as usize)
    }

    /// Sets the origin, unless it has one.
    #[inline]
    pub(crate) fn stamp(self, heap: &mut Heap, origin: Value) {
        if self.origin().is_none() {
            Record::of(self.0).set(heap, Self::ORIGIN as usize, origin);
        }
    }
}

handle!(Range, as_range, |value| value.has_tag(Tag::RANGE));

impl Range {
    #[inline]
    pub fn start(self) -> i64 {
        Record::of(self.0).get(0).as_int().unwrap_or(0)
    }

    #[inline]
    pub fn end(self) -> i64 {
        Record::of(self.0).get(1).as_int().unwrap_or(0)
    }
}

/// # Safety
/// The cell is a record.
#[inline(always)]
pub(super) unsafe fn trace(cell: *mut Header, marker: &mut Marker) {
    let record = Record(cell);
    let Header { tag, count, id, .. } = record.header();
    if tag == Tag::STRUCT && id > Shape::CLASS_MASK {
        (0..count.into())
            .filter(|index| !Shape(id).is_bare(*index))
            .for_each(|index| marker.mark(record.get(index)));
    } else {
        (0..count.into()).for_each(|index| marker.mark(record.get(index)));
    }
}
