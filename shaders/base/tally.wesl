// Lets the lanes of a workgroup that add one to the same counter do so in a single atomic.
//
// Each lane draws a ticket for its counter's key. The lane that leads a key adds the count, and
// publishes what the counter held before. Each lane can then work out its own rank.

import package::host::constants::WORKGROUP;

struct Ticket {
    // The entry of the tables below, and the rank among the lanes that share it.
    entry: u32,
    rank: u32,
    leads: bool,
    count: u32,
}

// A key has the entry of its low bits if no other has claimed it, and otherwise one for each lane.
var<workgroup> tally_keys: array<atomic<u32>, WORKGROUP>;
var<workgroup> tally_counts: array<atomic<u32>, WORKGROUP>;
var<workgroup> tally_starts: array<u32, 2u * WORKGROUP>;

// Every lane must call this, and later `rank_of` if any lane does.
fn draw_ticket(lane: u32, is_wanted: bool, key: u32) -> Ticket {
    var ticket = Ticket(WORKGROUP + lane, 0u, false, 1u);
    if is_wanted {
        atomicMax(&tally_keys[key % WORKGROUP], key);
    }
    workgroupBarrier();
    if is_wanted && atomicLoad(&tally_keys[key % WORKGROUP]) == key {
        ticket.entry = key % WORKGROUP;
        ticket.rank = atomicAdd(&tally_counts[ticket.entry], 1u);
    }
    workgroupBarrier();
    if ticket.entry < WORKGROUP {
        ticket.count = atomicLoad(&tally_counts[ticket.entry]);
    }
    ticket.leads = is_wanted && ticket.rank == 0u;
    return ticket;
}

fn publish(ticket: Ticket, start: u32) {
    tally_starts[ticket.entry] = start;
}

fn rank_of(ticket: Ticket) -> u32 {
    workgroupBarrier();
    return tally_starts[ticket.entry] + ticket.rank;
}
