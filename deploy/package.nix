# Needs a nixpkgs whose Rust is at least the workspace's rust-version.
{
  lib,
  stdenv,
  rustPlatform,
  callPackage,
  makeBinaryWrapper,
  nodejs,
  bubblewrap,
  git,
  libsecret,
  ripgrep,
}:

let
  tools = [ git nodejs ripgrep ] ++ lib.optionals stdenv.hostPlatform.isLinux [ bubblewrap libsecret ];
in
rustPlatform.buildRustPackage {
  pname = "aiq";
  inherit ((lib.importTOML ../Cargo.toml).workspace.package) version;

  src = lib.fileset.toSource {
    root = ../.;
    fileset = lib.fileset.gitTracked ../.;
  };
  cargoLock.lockFile = ../Cargo.lock;
  cargoBuildFlags = [ "--package" "aiq" ];
  nativeBuildInputs = [ makeBinaryWrapper nodejs ];

  # Cargo runs `npm ci` for the workbench, which must find every package in the store.
  preBuild = ''
    cp ${callPackage ./npm-lock.nix { }} web/package-lock.json
    export npm_config_cache="$TMPDIR/npm" npm_config_offline=true
  '';

  # The tests need user namespaces and the real agents.
  doCheck = false;

  postFixup = ''
    for program in "$out"/bin/*; do
      wrapProgram "$program" --suffix PATH : ${lib.makeBinPath tools}
    done
  '';

  meta = {
    description = "Measures coding agents, with proof";
    license = with lib.licenses; [ mit asl20 ];
    mainProgram = "aiq";
    platforms = lib.platforms.linux ++ lib.platforms.darwin;
  };
}
