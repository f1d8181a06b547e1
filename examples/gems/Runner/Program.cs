Umpire.Runner.Serve(() => new Example.Gems());
