"""What a statement or a report says of each symbol that it uses."""

MEANINGS = {
    "kappa": r"$\kappa^2$ is the supremum of $K_1(x,x)$ and $K_2(x,x)$",
    "lam_min": r"$\lambda_{-}=\min(\lambda_1,\lambda_2)$",
    "lam_max": r"$\lambda_{+}=\max(\lambda_1,\lambda_2)$",
    "tv": r"$\|P_1-P_2\|_{\mathrm{tv}}$ is the whole mass of $|P_1-P_2|$",
    "smooth": r"$|L'|_1$ is the Lipschitz constant of the derivative of $L(y,\cdot)$",
    "delta": r"$\delta$ is the supremum of $|K_1-K_2|$",
    "lp": r"$P_1^X$ is the law of $x$ under $P_1$; $1\leq p<\infty$",
    "p": "$p$ is at least 1",
    "delta_p": r"$\delta_p$ is the norm of $K_1-K_2$ in $L_p(P_1^X\otimes P_1^X)$",
    "rkhs": "$H_1$ is the space of $K_1$",
    "eta": r"$\eta$ is the supremum over $x$ of $\|K_1(\cdot,x)-K_2(\cdot,x)\|_{H_1}$",
    "risk": r"$\mathcal{R}_{L^{*},P}$ is the risk of the shifted loss under $P$",
    "n": "$n$ is the number of rows of the first problem",
    "ymax": r"$y_{\max}$ bounds $|y|$",
    "spread": r"$\operatorname{osc}$ is the supremum less the infimum",
    "diameter": "$D$ is the largest distance between two feature vectors",
    "intercept_shift": r"$\omega$ is the largest $|t|$ at which the first risk, with the intercept $b_1+t$, has a "
    r"slope in $t$ of size at most $|L|_1\|P_1-P_2\|_{\mathrm{tv}}$",
    "unpaired": r"$d_0$ is the total variation of the rows without a partner, times $\kappa$ or with an intercept $D$",
    "move_x": "$d_1$ is the mean move of the feature vectors of the rows that are paired",
    "move_x_rms": "$d_2$ is the root of the feature vectors' mean square move",
    "move_y": "$v_1$ is the mean move of the paired targets",
    "move_y_rms": "$v_2$ is the root of the targets' mean square move",
}
