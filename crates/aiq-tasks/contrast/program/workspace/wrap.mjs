export const wrap = (index) => index;
