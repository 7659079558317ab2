//! One rank's part of a bed, which does what the leader asks.

use std::sync::Arc;
use std::time::Instant;

use xxhash_rust::xxh3::xxh3_64;

use super::ghosts::{Renewal, Renewed, is_ghost};
use super::messages::{Engine, Failure, Reply, Request};
use super::reach::Reach;
use super::staging::Staged;
use crate::backend::cpu::Host;
use crate::backend::gpu::{Adapter, Gpu};
use crate::backend::halo::Halo;
use crate::backend::network::{LEADER, Network};
use crate::backend::{Interrupt, Local, Partition, Plan, Selection, Statistics};
use crate::model::{Column, Model, State};
use crate::physics::collision::grid::Grid;
use crate::{Error, Result};

pub struct Region {
    network: Arc<Network>,
    model: Arc<Model>,
    pub local: Box<dyn Local>,
    partition: Partition,
    staged: Staged,
    /// The rank's own grains: in the accepted state, and after the last attempt.
    own: [u64; 2],
    /// The time spent on migration and ghosts.
    pub renewal_seconds: f64,
}

/// Does what the leader asks, until it dismisses this rank. `interrupt` is passed on to it.
pub fn serve(network: &Arc<Network>, interrupt: &Interrupt) {
    let mut region = None;
    loop {
        let reply = match (network.receive(LEADER), &mut region) {
            (Request::Stop, _) => return,
            (Request::Start(engine, model), region) => {
                *region = None;
                Region::new(network, &engine, &model)
                    .map(|it| *region = Some(it))
                    .and(Ok(Reply::default()))
            }
            (Request::Accept, Some(region)) => {
                region.accept();
                continue;
            }
            (request, Some(region)) => region.answer(request, interrupt),
            (_, None) => Err(Error::simulation("it has no back end")),
        };
        network.send(LEADER, &reply.map_err(Failure::from));
    }
}

impl Region {
    pub fn new(network: &Arc<Network>, engine: &Engine, whole: &Model) -> Result<Self> {
        let mut model = Model { is_shared: true, ..whole.clone() };
        // Every rank has all the bodies, but only the leader solves their pairs with walls and bodies.
        model.body_pairs.retain(|_| network.rank == LEADER);
        let model = Arc::new(model);
        let shared = Arc::clone(&model);
        let local: Box<dyn Local> = match engine {
            Engine::Cpu(threads) => Box::new(Host::cpu(shared, network.threads(*threads))?),
            Engine::Reference => Box::new(Host::reference(shared)?),
            Engine::Gpu(wanted) => {
                Box::new(Gpu::new(&Adapter::share(wanted, network.on_node[0])?, shared)?)
            }
        };
        let network = Arc::clone(network);
        Ok(Self {
            network,
            model,
            local,
            partition: Partition::default(),
            staged: Staged::default(),
            own: [0; 2],
            renewal_seconds: 0.0,
        })
    }

    pub fn accept(&mut self) {
        self.local.accept();
        self.own[0] = self.own[1];
    }

    pub fn answer(&mut self, request: Request, interrupt: &Interrupt) -> Result<Reply> {
        let mut reply = Reply::default();
        match request {
            Request::Stage(part) => self.staged.add(part),
            Request::Partners => reply.ids = self.staged.partners(),
            Request::Load(ghosts) => {
                let state = std::mem::take(&mut self.staged).with_ghosts(ghosts, &self.model);
                self.own[0] = own_places(&state).count() as u64;
                self.local.load(&state)?;
            }
            Request::Attempt(plan, partition) => {
                self.partition = partition.unwrap_or_else(|| std::mem::take(&mut self.partition));
                reply = self.attempt(*plan, interrupt).unwrap_or_else(|it| self.network.abort(it));
            }
            Request::Append(state) if !state.grains.is_empty() => {
                self.own[0] += state.grains.len() as u64;
                self.local.append(&state.with_columns_of(&self.model))?;
            }
            Request::Export(stride) => {
                self.staged = Staged::without_ghosts(self.local.state()?);
                reply.ids = self.staged.ids(stride);
            }
            Request::Slice(ids) => reply.slice = self.staged.slice(&ids),
            Request::Positions(ids) => reply.slice.partners = self.staged.positions(&ids),
            Request::Release => self.staged = Staged::default(),
            Request::Part(bounds, stride) => {
                let part = self.local.part(Selection::Within(bounds))?;
                let is_drawn = |&place: &usize| {
                    xxh3_64(&part.grains[place].id.to_le_bytes()).is_multiple_of(stride.into())
                };
                let own = part.picked(&own_places(&part).filter(is_drawn).collect::<Vec<_>>());
                reply.slice = State { bodies: part.bodies, ..own }.into();
            }
            _ => {}
        }
        Ok(reply)
    }

    fn attempt(&mut self, plan: Plan, interrupt: &Interrupt) -> Result<Reply> {
        let Self { ref network, ref model, ref partition, .. } = *self;
        let (start, at_start) = (Instant::now(), network.sent());
        let reach = Reach::new(model, &plan);
        let Renewed { gained, copies, links } =
            Renewal { network, partition, reach: &reach }.run(&mut *self.local)?;
        self.own[0] = self.own[0].saturating_add_signed(gained);
        self.renewal_seconds += start.elapsed().as_secs_f64();
        let renewed = network.sent();

        let bed = &plan.statistics;
        let grains = self.own[0] + copies[1] as u64;
        let here = Statistics {
            grains,
            mass: bed.mass * grains as f64 / bed.grains.max(1) as f64,
            bounds: reach.surroundings(partition.region(network.rank), bed.bounds),
            ..Statistics::default()
        };
        let plan = Plan {
            grid: Grid::from_level(&here.bounds, grains as usize, plan.grid.finest),
            tiling: here.tiling(model),
            halo: Some(Arc::new(Halo::new(Arc::clone(network), interrupt.clone(), copies, links))),
            // No rank may leave an epoch on its own.
            interrupt: Interrupt::default(),
            ..plan
        };
        let mut status = self.local.attempt(&plan)?;
        // The leader's grains lack the halo's column.
        let column = Column::used_by(model).iter().position(|&it| it == Column::HaloCopy);
        status.caught.iter_mut().for_each(|it| _ = it.columns.remove(column.unwrap_or_default()));
        self.own[1] = status.statistics.grains;
        let between = |[then, now]: [[u64; 2]; 2]| [now[0] - then[0], now[1] - then[1]];
        Ok(Reply {
            status,
            bytes: self.local.bytes(),
            sent: [[at_start, renewed], [renewed, network.sent()]].map(between),
            is_interrupted: interrupt.is_raised(),
            ..Reply::default()
        })
    }
}

fn own_places(state: &State) -> impl Iterator<Item = usize> {
    (0..state.grains.len()).filter(|&place| !is_ghost(state, place))
}
