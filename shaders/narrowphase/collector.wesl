// Selects the `offer` function to which a query passes its contact points. WGSL has no closures, so
// the choice is made when a kernel is linked.

@if(manifold) @publish import package::narrowphase::manifold::offer;
@else @publish import package::narrowphase::deepest::offer;
