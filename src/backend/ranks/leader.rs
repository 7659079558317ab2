//! The back end that the time loop sees when a bed is shared among ranks.

use std::sync::Arc;

use super::ghosts::UNNUMBERED_GHOST;
use super::messages::{Engine, Failure, Reply, Request};
use super::region::Region;
use crate::backend::network::{LEADER, Network};
use crate::backend::{Backend, Cost, Interrupt, Partition, Plan, Selection, Stage, Status};
use crate::model::{ColliderId, Column, Columns, Contact, Model, State};
use crate::physics::collision::grid::Bounds;
use crate::{Error, Result};

/// A partition is cut from about this many grains for each rank.
const SAMPLED_GRAINS: u64 = 4096;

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

    /// The states that all ranks give in reply, as one.
    fn gather(&mut self, request: impl Fn() -> Request) -> Result<State> {
        let mut whole = State::default().with_columns_of(&self.model);
        for Reply { state, .. } in self.ask(&Interrupt::default(), |_| request())? {
            whole.bodies.clone_from(&state.bodies);
            whole.join(state.with_columns_of(&self.model));
        }
        Ok(whole.sorted())
    }

    fn cut(&mut self, state: &State) {
        self.partition =
            Partition::new(self.network.ranks, state.grains.iter().map(|it| it.position));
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

/// What a rank loads of a sorted state: the grains at `places`, their histories, and as ghosts the
/// partners in those.
fn share_of(state: &State, places: &[usize], rank: usize, shared: &Model) -> State {
    fn of_grains<H: Copy>(all: &[Contact<H>], own: &State, rank: usize) -> Vec<Contact<H>> {
        let from = |id: u32| &all[all.partition_point(|it| it.grain < id)..];
        let of_grain = |id: u32| from(id).iter().take_while(move |it| it.grain == id);
        let of_bodies = from(ColliderId::BODY_COLLIDER).iter().filter(|_| rank == LEADER);
        own.grains.iter().flat_map(|grain| of_grain(grain.id)).chain(of_bodies).copied().collect()
    }
    let own = state.picked(places).with_columns_of(shared);
    let mut share = State {
        bodies: state.bodies.clone(),
        contacts: of_grains(&state.contacts, &own, rank),
        manifold_points: of_grains(&state.manifold_points, &own, rank),
        rolling_histories: of_grains(&state.rolling_histories, &own, rank),
        ..own
    };
    let foreign = share.ids_in_histories().into_iter().filter(|&id| share.place_of(id).is_none());
    let foreign: Vec<_> = foreign.filter_map(|id| state.place_of(id)).collect();
    let mut ghosts = state.picked(&foreign).with_columns_of(shared);
    ghosts.columns.fill(Column::HaloCopy, UNNUMBERED_GHOST);
    share.join(ghosts);
    share.sorted()
}

fn unsteerable<T>() -> Result<T> {
    Err(Error::input("a run on several ranks cannot be steered; use one rank"))
}

impl Backend for Ranks {
    fn load(&mut self, state: &State) -> Result<()> {
        if self.partition.ranks() != self.network.ranks {
            self.cut(state);
        }
        let places = self.deal(state);
        let shared = Model { is_shared: true, ..Model::clone(&self.model) };
        let share = |rank: usize| Request::Load(share_of(state, &places[rank], rank, &shared));
        self.ask(&Interrupt::default(), share).map(drop)
    }

    fn attempt(&mut self, plan: &Plan) -> Result<Status> {
        if self.partition.is_stale() {
            let stride = plan.statistics.grains / (SAMPLED_GRAINS * self.network.ranks as u64);
            let sample = self.gather(|| Request::Part(Bounds::ALL, stride.max(1) as u32))?;
            self.cut(&sample);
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
        let mut state = self.gather(|| Request::Export)?;
        // A sink may have taken a grain and not yet its ghost.
        let grains = State { grains: std::mem::take(&mut state.grains), ..State::default() };
        state.retain_histories(|_, it| it.grain().is_none() || grains.place_of(it.0).is_some());
        Ok(State { grains: grains.grains, ..state })
    }

    fn part(&mut self, selection: Selection) -> Result<State> {
        let Selection::Within(bounds) = selection else { return unsteerable() };
        self.gather(|| Request::Part(bounds, 1))
    }

    fn append(&mut self, part: &State) -> Result<()> {
        let places = self.deal(part);
        self.ask(&Interrupt::default(), |rank| Request::Append(part.picked(&places[rank])))
            .map(drop)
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
