//! The back end that the time loop sees when a bed is shared among ranks.

use std::ops::Range;
use std::sync::Arc;

use super::messages::{Engine, Failure, Reply, Request};
use super::region::Region;
use super::staging::{partners_of, share_of};
use crate::backend::network::{LEADER, Network};
use crate::backend::{Backend, Cost, Interrupt, Partition, Plan, Selection, Stage, Status};
use crate::model::{Bed, Columns, Model, Point, Slice, State};
use crate::physics::collision::grid::Bounds;
use crate::spool::Slicing;
use crate::{Error, Result};

/// A partition is cut from about this many grains for each rank.
const SAMPLED_GRAINS: u64 = 4096;
/// The ends of slices are chosen among one id in so many.
const ID_STRIDE: usize = 64;

pub struct Ranks {
    network: Arc<Network>,
    model: Arc<Model>,
    region: Region,
    partition: Partition,
    /// Whether the ranks have yet to hear of the partition.
    is_news: bool,
    /// Each rank's grains after the last attempt.
    loads: Vec<u64>,
    bytes: u64,
    /// The messages of all ranks and their bytes: for renewing halos, and within epochs.
    sent: [[u64; 2]; 2],
}

/// Lets the other ranks end.
pub fn dismiss(network: &Network) {
    (1..network.ranks).for_each(|rank| network.send(rank, &Request::Stop));
}

/// The answers of all ranks, or the first error. Every answer is taken, or its rank would wait.
fn replies<T>(network: &Network, own: Result<T>, mut take: impl FnMut(Reply)) -> Result<T> {
    let mut outcome = own;
    for rank in 1..network.ranks {
        match network.receive::<std::result::Result<Reply, Failure>>(rank) {
            Ok(reply) => take(reply),
            Err(failure) => outcome = outcome.and(Err(failure.on_rank(rank))),
        }
    }
    outcome
}

impl Ranks {
    pub fn new(network: &Arc<Network>, engine: &Engine, model: Arc<Model>) -> Result<Self> {
        let start = Request::Start(engine.clone(), Arc::clone(&model));
        (1..network.ranks).for_each(|rank| network.send(rank, &start));
        Ok(Self {
            region: replies(network, Region::new(network, engine, &model), drop)?,
            network: Arc::clone(network),
            model,
            partition: Partition::default(),
            is_news: true,
            loads: Vec::new(),
            bytes: 0,
            sent: Default::default(),
        })
    }

    /// Sends each rank its request, and returns their replies in order.
    fn ask(
        &mut self,
        interrupt: &Interrupt,
        mut request: impl FnMut(usize) -> Request,
    ) -> Result<Vec<Reply>> {
        (1..self.network.ranks).for_each(|rank| self.network.send(rank, &request(rank)));
        let own = self.region.answer(request(LEADER), interrupt);
        let mut all = Vec::new();
        let own = replies(&self.network, own, |reply| all.push(reply))?;
        all.insert(LEADER, own);
        Ok(all)
    }

    fn tell(&mut self, request: impl FnMut(usize) -> Request) -> Result<Vec<Reply>> {
        self.ask(&Interrupt::default(), request)
    }

    /// The slices that all ranks give in reply, as one.
    fn gather(&mut self, request: impl Fn() -> Request) -> Result<Slice> {
        let mut whole = Slice::from(State::default().with_columns_of(&self.model));
        for Reply { slice, .. } in self.tell(|_| request())? {
            whole.state.bodies.clone_from(&slice.state.bodies);
            whole.state.join(slice.state.with_columns_of(&self.model));
            whole.borne.extend(slice.borne);
        }
        Ok(Slice { state: whole.state.sorted(), ..whole })
    }

    /// The staged grains in a range of ids.
    fn slice(&mut self, ids: Range<u32>) -> Result<Slice> {
        let mut slice = self.gather(|| Request::Slice(ids.clone()))?;
        let named = partners_of(&slice.state);
        let replies = self.tell(|_| Request::Positions(named.clone()))?;
        slice.partners = replies.into_iter().flat_map(|reply| reply.slice.partners).collect();
        slice.partners.sort_unstable();
        // A sink may have taken a grain and not yet its ghost.
        let gone: Vec<_> =
            named.into_iter().filter(|&id| slice.position_of(id).is_none()).collect();
        slice.state.retain_histories(|_, partner| gone.binary_search(&partner.0).is_err());
        Ok(slice)
    }

    /// One grain in so many is enough to cut a partition from.
    fn sampling(&self, grains: u64) -> usize {
        (grains / (SAMPLED_GRAINS * self.network.ranks as u64)).max(1) as usize
    }

    fn cut(&mut self, sample: impl Iterator<Item = Point>) {
        self.partition = Partition::new(self.network.ranks, sample);
        self.is_news = true;
    }

    /// The places in `state` of each rank's grains.
    fn deal(&self, state: &State) -> Vec<Vec<usize>> {
        let mut places = vec![Vec::new(); self.network.ranks];
        for (place, grain) in state.grains.iter().enumerate() {
            places[self.partition.owner_of(grain.position)].push(place);
        }
        places
    }
}

fn unsteerable<T>() -> Result<T> {
    Err(Error::input("a run on several ranks cannot be steered; use one rank"))
}

impl Backend for Ranks {
    fn load(&mut self, state: &State) -> Result<()> {
        self.import(&state.clone().into())
    }

    fn import(&mut self, bed: &Bed) -> Result<()> {
        if self.partition.ranks() != self.network.ranks {
            let stride = self.sampling(bed.grain_count() as u64);
            let mut sample = Vec::new();
            bed.look(|it| sample.extend(it.grains.iter().step_by(stride).map(|it| it.position)))?;
            self.cut(sample.into_iter());
        }
        bed.each(|Slice { state, .. }| {
            let places = self.deal(state);
            self.tell(|rank| Request::Stage(share_of(state, &places[rank], rank == LEADER)))
                .map(drop)
        })?;
        let wanted = self.tell(|_| Request::Partners)?;
        let mut ghosts = vec![State::default().with_columns_of(&self.model); wanted.len()];
        bed.look(|state| {
            for (ghosts, Reply { ids, .. }) in ghosts.iter_mut().zip(&wanted) {
                let places: Vec<_> = ids.iter().filter_map(|&id| state.place_of(id)).collect();
                ghosts.join(state.picked(&places).with_columns_of(&self.model));
            }
        })?;
        self.tell(|rank| Request::Load(std::mem::take(&mut ghosts[rank]))).map(drop)
    }

    fn attempt(&mut self, plan: &Plan) -> Result<Status> {
        if self.partition.is_stale() {
            let stride = self.sampling(plan.statistics.grains) as u32;
            let sample = self.gather(|| Request::Part(Bounds::ALL, stride))?;
            self.cut(sample.state.grains.iter().map(|grain| grain.position));
        }
        let news = std::mem::take(&mut self.is_news).then(|| self.partition.clone());
        let replies =
            self.ask(&plan.interrupt, |_| Request::Attempt(Box::new(plan.clone()), news.clone()))?;
        self.loads = replies.iter().map(|reply| reply.status.statistics.grains).collect();
        self.bytes = replies.iter().map(|reply| reply.bytes).sum();
        for reply in &replies {
            let counts = self.sent.as_flattened_mut().iter_mut().zip(reply.sent.as_flattened());
            counts.for_each(|(total, more)| *total += more);
            if reply.is_interrupted {
                plan.interrupt.raise();
            }
        }
        let mut statuses = replies.into_iter().map(|reply| reply.status);
        let mut total = statuses.next().unwrap_or_default();
        let mut agree = true;
        for status in statuses {
            agree &= status.steps == total.steps && status.bodies == total.bodies;
            total.merge(status);
        }
        if agree || total.non_finite.is_some() {
            return Ok(total);
        }
        Err(Error::device(
            "the ranks have moved the same bodies differently; run them all on one kind of processor or GPU",
        ))
    }

    fn accept(&mut self) {
        (1..self.network.ranks).for_each(|rank| self.network.send(rank, &Request::Accept));
        self.region.accept();
        self.partition.follow(&self.loads);
    }

    fn state(&mut self) -> Result<State> {
        Ok(self.export()?.whole()?.into_owned())
    }

    fn export(&mut self) -> Result<Bed> {
        let replies = self.tell(|_| Request::Export(ID_STRIDE))?;
        let mut ids: Vec<_> = replies.into_iter().flat_map(|reply| reply.ids).collect();
        ids.sort_unstable();
        let size =
            Slicing { ranks: self.network.ranks as u64 }.size((ids.len() * ID_STRIDE) as u64);
        let mut bed = Bed::default();
        let mut start = 0;
        for end in ids.into_iter().step_by(size / ID_STRIDE).skip(1).chain([u32::MAX]) {
            bed.push(self.slice(start..end)?);
            start = end;
        }
        self.tell(|_| Request::Release).and(Ok(bed))
    }

    fn part(&mut self, selection: Selection) -> Result<State> {
        let Selection::Within(bounds) = selection else { return unsteerable() };
        Ok(self.gather(|| Request::Part(bounds, 1))?.state)
    }

    fn append(&mut self, part: &State) -> Result<()> {
        let places = self.deal(part);
        self.tell(|rank| Request::Append(part.picked(&places[rank]))).map(drop)
    }

    fn replace(&mut self, _: &State) -> Result<()> {
        unsteerable()
    }

    fn edit_columns(&mut self, _: &[u32], _: &mut dyn FnMut(&mut Columns<f64>)) -> Result<bool> {
        unsteerable()
    }

    fn set_model(&mut self, _: Arc<Model>) -> Result<()> {
        unsteerable()
    }

    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn copy_bandwidth(&mut self) -> Result<f64> {
        self.region.local.copy_bandwidth()
    }

    /// The leader's own, which include its waits for the others.
    fn costs(&self) -> [Cost; Stage::ALL.len()] {
        let mut costs = self.region.local.costs();
        costs[Stage::Broadphase as usize].seconds += self.region.renewal_seconds;
        for (stage, sent) in [Stage::Broadphase, Stage::Sweeps].into_iter().zip(self.sent) {
            let cost = &mut costs[stage as usize];
            [cost.messages, cost.sent_bytes] = sent.map(|it| it as f64 / self.network.ranks as f64);
        }
        costs
    }

    fn partition(&self) -> Option<Partition> {
        Some(self.partition.clone())
    }

    fn restore_partition(&mut self, partition: Partition) {
        if partition.ranks() == self.network.ranks {
            self.partition = partition;
            self.is_news = true;
        }
    }
}
