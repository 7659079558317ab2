// WGSL has no closures, so a kernel is linked with the collector that its searches offer points to.

@if(manifold) @publish import package::narrowphase::manifold::offer;
@else @publish import package::narrowphase::deepest::offer;
