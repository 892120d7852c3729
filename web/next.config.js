export default {
  output: "export",
  // Pages lie side by side and link by relative addresses, so a copy works under any path.
  assetPrefix: ".",
  generateBuildId: () => "aiq",
  // `npm run lint` checks the types.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname },
  experimental: { cpus: 1 },
};
