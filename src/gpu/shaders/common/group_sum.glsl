// Adds up a value from each invocation of a workgroup, always in the same order.
shared vec4 partial_sums[group_size];

/// All invocations must call it, once. Only the first gets the sum.
vec4 group_sum(vec4 value) {
    const uint own = gl_LocalInvocationIndex;
    partial_sums[own] = value;
    barrier();
    if (own < group_side) {
        for (uint i = own + group_side; i < group_size; i += group_side) value += partial_sums[i];
        partial_sums[own] = value;
    }
    barrier();
    if (own == 0) {
        for (uint i = 1; i < group_side; ++i) value += partial_sums[i];
    }
    return value;
}
