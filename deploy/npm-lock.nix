# The workbench's lock file, pointed at tarballs in the store. Its own integrity fields are their hashes.
{
  lib,
  stdenv,
  runCommand,
  writeText,
  cacert,
  nodejs,
}:

let
  lock = lib.importJSON ../web/package-lock.json;
  inherit (stdenv.hostPlatform) node;

  fits = entry: field: own: builtins.elem own (entry.${field} or [ own ]);
  isNeeded =
    entry:
    entry ? integrity && !(entry.dev or false) && fits entry "os" node.platform && fits entry "cpu" node.arch;

  tarball =
    path: entry:
    let
      name = entry.name or (lib.last (lib.splitString "node_modules/" path));
    in
    runCommand "${baseNameOf name}-${entry.version}.tgz"
      {
        nativeBuildInputs = [ cacert nodejs ];
        impureEnvVars = lib.fetchers.proxyImpureEnvVars;
        outputHash = entry.integrity;
        outputHashMode = "flat";
      }
      ''
        mv "$(npm pack --silent --cache "$TMPDIR/npm" ${name}@${entry.version})" "$out"
      '';

  point = path: entry: if isNeeded entry then entry // { resolved = "file:${tarball path entry}"; } else entry;
in
writeText "package-lock.json" (builtins.toJSON (lock // { packages = builtins.mapAttrs point lock.packages; }))
