const grace = __GRACE__;

export const limits = {
  // limits
};

export const exceeds = (value, base, margin) => value - base >= margin;

export const tolerable = (value, base, margin) => value <= base + margin + grace;

export const shortfall = (value, base, margin) => Math.max(0, base + margin - value);
