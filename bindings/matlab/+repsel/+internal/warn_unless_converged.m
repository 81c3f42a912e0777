function warn_unless_converged(report)
%WARN_UNLESS_CONVERGED Warn if a solve, or any in a table of them, hit its limit.

if isscalar(report.converged) && ~report.converged
    warning('repsel:notConverged', 'stopped after %d iterations at a duality gap of %.2g; raise max_iter or tol', ...
        report.iterations, report.gap);
elseif ~all(report.converged)
    warning('repsel:notConverged', 'some solves stopped before their duality gap reached tol; raise max_iter or tol');
end
end
