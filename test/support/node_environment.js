// Lets getenv see node's environment.
Module.preRun = [() => Object.assign(ENV, process.env)];
