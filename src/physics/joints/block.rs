//! Linear algebra on 8-vectors and 8 × 8 blocks. A vector holds the rows of a joint, or a body's
//! motion.

use std::marker::PhantomData;

use crate::physics::number::Real;

pub type Eight<R> = [R; 8];

/// An 8 × 8 matrix, stored by columns.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Block<R>(pub [Eight<R>; 8]);

/// A block and its transpose (`turned`), so that products with either can go column by column.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockAndTranspose<R> {
    pub plain: Block<R>,
    pub turned: Block<R>,
}

/// The arithmetic of vectors and blocks. Left to itself, the compiler does not keep an 8-vector in
/// one register.
pub trait Algebra<R: Real>: Copy {
    /// `a` plus `b` times `factor`.
    fn plus(self, a: &Eight<R>, b: &Eight<R>, factor: R) -> Eight<R>;
    /// `a` plus `b` times `c`, element by element.
    fn plus_each(self, a: &Eight<R>, b: &Eight<R>, c: &Eight<R>) -> Eight<R>;
    fn transposed(self, block: &Block<R>) -> Block<R>;

    #[inline(always)]
    fn scaled(self, vector: &Eight<R>, factor: R) -> Eight<R> {
        self.plus(&[R::ZERO; 8], vector, factor)
    }

    #[inline(always)]
    fn each_times(self, a: &Eight<R>, b: &Eight<R>) -> Eight<R> {
        self.plus_each(&[R::ZERO; 8], a, b)
    }

    #[inline(always)]
    fn times(self, block: &Block<R>, vector: &Eight<R>) -> Eight<R> {
        // Two partial sums halve the chain of dependent additions.
        let mut sums = [[R::ZERO; 8]; 2];
        for column in 0..8 {
            sums[column % 2] = self.plus(&sums[column % 2], &block.0[column], vector[column]);
        }
        self.plus(&sums[0], &sums[1], R::of(1.0))
    }

    /// Adds `factor` times the product of `left` and `right`.
    #[inline(always)]
    fn add_product(self, sum: &mut Block<R>, left: &Block<R>, right: &Block<R>, factor: R) {
        for (column, right) in sum.0.iter_mut().zip(&right.0) {
            *column = self.plus(column, &self.times(left, right), factor);
        }
    }

    #[inline(always)]
    fn both(self, plain: Block<R>) -> BlockAndTranspose<R> {
        BlockAndTranspose { plain, turned: self.transposed(&plain) }
    }

    /// The transposed inverse of a block's Cholesky factor. Each pivot is clamped to at least its
    /// floor.
    #[inline(always)]
    fn inverse_cholesky(self, mut block: Block<R>, floors: Eight<R>) -> Block<R> {
        let mut inverse = Block::default();
        (0..8).for_each(|at| inverse.0[at][at] = R::of(1.0));
        for (pivot, floor) in floors.into_iter().enumerate() {
            let scale = R::of(1.0) / block.0[pivot][pivot].max(floor).sqrt();
            let own = self.scaled(&block.0[pivot], scale);
            let inverted = self.scaled(&inverse.0[pivot], scale);
            inverse.0[pivot] = inverted;
            for later in pivot + 1..8 {
                block.0[later] = self.plus(&block.0[later], &own, -own[later]);
                inverse.0[later] = self.plus(&inverse.0[later], &inverted, -own[later]);
            }
        }
        inverse
    }
}

/// The algebra without SIMD.
#[derive(Clone, Copy, Default)]
pub struct Scalar<R>(PhantomData<R>);

impl<R: Real> Algebra<R> for Scalar<R> {
    fn plus(self, a: &Eight<R>, b: &Eight<R>, factor: R) -> Eight<R> {
        self.plus_each(a, b, &[factor; 8])
    }

    fn plus_each(self, a: &Eight<R>, b: &Eight<R>, c: &Eight<R>) -> Eight<R> {
        std::array::from_fn(|at| a[at] + b[at] * c[at])
    }

    fn transposed(self, block: &Block<R>) -> Block<R> {
        Block(std::array::from_fn(|row| block.0.map(|column| column[row])))
    }
}
