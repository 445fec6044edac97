// Smooth meshes have no holes, and a shadow map needs only depth, so there is nothing to do here.
#version 460

void main() {}
