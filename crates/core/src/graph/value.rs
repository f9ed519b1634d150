//! A tensor in a graph. Arithmetic on it adds nodes, and broadcasts as NumPy does.

use std::ops::{Add, Div, Mul, Neg, Range, Sub};

use super::Attribute::{self, Int};
use super::{Element, Graph, Node, Port};

#[derive(Clone, Copy)]
pub struct Value<'g> {
    pub graph: &'g Graph,
    pub port: Port,
}

/// A value, or a number that becomes one.
pub trait Operand<'g> {
    fn within(self, graph: &'g Graph) -> Value<'g>;
}

impl<'g> Operand<'g> for Value<'g> {
    fn within(self, _: &'g Graph) -> Self {
        self
    }
}

impl<'g> Operand<'g> for f32 {
    fn within(self, graph: &'g Graph) -> Value<'g> {
        graph.scalar(self)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl<'g, T: Operand<'g>> $operator<T> for Value<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(stringify!($operator), other)
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Value<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary("Neg")
    }
}

impl<'g> Value<'g> {
    /// Any operator, with this as its first input.
    pub fn apply(
        self,
        operator: &'static str,
        others: &[Self],
        attributes: &[(&'static str, Attribute)],
    ) -> Self {
        self.with_gaps(operator, &Vec::from_iter(others.iter().copied().map(Some)), attributes)
    }

    fn with_gaps(
        self,
        operator: &'static str,
        others: &[Option<Self>],
        attributes: &[(&'static str, Attribute)],
    ) -> Self {
        let inputs = [Some(self)].iter().chain(others).map(|input| input.map(|it| it.port)).collect();
        self.graph.add(Node::Operation { operator, inputs, attributes: attributes.into() })
    }

    pub fn unary(self, operator: &'static str) -> Self {
        self.apply(operator, &[], &[])
    }

    pub fn binary(self, operator: &'static str, other: impl Operand<'g>) -> Self {
        self.apply(operator, &[other.within(self.graph)], &[])
    }

    /// A comparison such as `Greater`, as 0 or 1.
    pub fn is(self, comparison: &'static str, other: impl Operand<'g>) -> Self {
        self.binary(comparison, other).cast(Element::Float)
    }

    pub fn min(self, other: impl Operand<'g>) -> Self {
        self.binary("Min", other)
    }

    pub fn max(self, other: impl Operand<'g>) -> Self {
        self.binary("Max", other)
    }

    pub fn floor(self) -> Self {
        self.unary("Floor")
    }

    /// Halves go up.
    pub fn round(self) -> Self {
        (self + 0.5).floor()
    }

    pub fn dot(self, other: Self) -> Self {
        self.binary("MatMul", other)
    }

    pub fn cast(self, kind: Element) -> Self {
        self.apply("Cast", &[], &[("to", Int(kind as i64))])
    }

    /// An operator such as `ReduceSum`. The axis goes.
    pub fn reduce(self, operator: &'static str, axis: i64) -> Self {
        self.apply(operator, &[self.graph.ints(&[axis])], &[("keepdims", Int(0))])
    }

    /// The greatest along the last axis, in falling order, and their indices. There may be fewer than `count`.
    pub fn greatest(self, count: usize) -> [Self; 2] {
        let count = Self::sizes(&[self.length(-1).min(count as f32)]);
        let values = self.apply("TopK", &[count], &[]);
        [values, Self { port: Port { output: 1, ..values.port }, ..values }]
    }

    /// Along the last axis. Zeros stay as they are.
    pub fn unit_length(self) -> Self {
        self / self.reduce("ReduceL2", -1).max(1e-12).unsqueeze(-1)
    }

    /// Along the last axis, to a mean of 0 and a variance of 1.
    pub fn normalize(self, channels: usize, epsilon: f32) -> Self {
        let ones = self.graph.floats(&vec![1.0; channels]);
        self.apply("LayerNormalization", &[ones], &[("epsilon", Attribute::float(epsilon))])
    }

    pub fn gelu(self) -> Self {
        self * ((self / std::f32::consts::SQRT_2).unary("Erf") + 1.0) * 0.5
    }

    /// Scores for two classes, from a column of margins in favour of the second.
    pub fn scores_from_margins(self) -> Self {
        Self::concat(&[self * 0.0, self], -1)
    }

    /// The floats from 0 up to this one.
    pub fn range(self) -> Self {
        self.graph.scalar(0.0).apply("Range", &[self, self.graph.scalar(1.0)], &[])
    }

    /// Of an axis, as a float, since integers cannot be rounded or divided exactly.
    pub fn length(self, axis: i64) -> Self {
        self.unary("Shape").at(0, axis).cast(Element::Float)
    }

    /// A shape from scalars.
    pub fn sizes(lengths: &[Self]) -> Self {
        Self::stack(lengths).cast(Element::Int64)
    }

    /// A 0 keeps the length at its position, and a -1 takes what is left.
    pub fn reshape(self, shape: &[i64]) -> Self {
        self.binary("Reshape", self.graph.ints(shape))
    }

    pub fn reshape_to(self, lengths: &[Self]) -> Self {
        self.binary("Reshape", Self::sizes(lengths))
    }

    pub fn transpose(self, axes: &[usize]) -> Self {
        self.apply("Transpose", &[], &[("perm", Attribute::sizes(axes))])
    }

    /// A new axis of length 1.
    pub fn unsqueeze(self, axis: i64) -> Self {
        self.binary("Unsqueeze", self.graph.ints(&[axis]))
    }

    pub fn concat(parts: &[Self], axis: i64) -> Self {
        parts[0].apply("Concat", &parts[1..], &[("axis", Int(axis))])
    }

    /// Along a new last axis.
    pub fn stack(parts: &[Self]) -> Self {
        Self::concat(&Vec::from_iter(parts.iter().map(|part| part.unsqueeze(-1))), -1)
    }

    /// The axis goes.
    pub fn at(self, axis: i64, index: i64) -> Self {
        self.gather(axis, self.graph.int(index))
    }

    /// The axis gives way to those of the integers `indices`.
    pub fn gather(self, axis: i64, indices: Self) -> Self {
        self.apply("Gather", &[indices], &[("axis", Int(axis))])
    }

    pub fn slice(self, axis: i64, part: Range<i64>) -> Self {
        self.apply("Slice", &[part.start, part.end, axis].map(|it| self.graph.ints(&[it])), &[])
    }

    pub fn reverse(self, axis: i64) -> Self {
        self.apply("Slice", &[-1, i64::MIN, axis, -1].map(|it| self.graph.ints(&[it])), &[])
    }

    /// Of a batch of pictures, by picture, channel, row and column. The filter is as the `attributes` say.
    pub fn resize(self, [width, height]: [Self; 2], attributes: &[(&'static str, Attribute)]) -> Self {
        let sizes = Self::sizes(&[self.length(0), self.length(1), height, width]);
        self.with_gaps("Resize", &[None, None, Some(sizes)], attributes)
    }

    /// The width and height of such a batch.
    pub fn size(self) -> [Self; 2] {
        [self.length(3), self.length(2)]
    }
}
