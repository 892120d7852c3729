export const createPrices = ({ fetchPrice }) => fetchPrice;
