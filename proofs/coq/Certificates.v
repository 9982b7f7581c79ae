(** What the certificates and the audit rest on: how far any proposal f can be from the minimizer [best].

    The risk is any weighted sum of convex terms, such as [rows] or [pairs] of Settings.v. The weights need not add up
    to 1, and the costs need not be Lipschitz. h gives each term a slope, and Γ bounds the weighted sum of the gaps.
    That [best] exists is a hypothesis, which Representer.v proves only for Lipschitz costs and no intercept.
    Optimality.v begins with the definitions of these words. *)

From Stability Require Export Optimality.

(** Two expansions with the same coefficients, once equal points are merged. *)
Definition same {X} (f g : expansion X) := forall u, pairing f u = pairing g u.
Definition l1_norm {X} (f : expansion X) := sum f (fun term => Rabs (fst term)).

(** The norm of a residual, without the Gram matrix. κ need only hold at the residual's own points. *)
Theorem norm_by_coefficients {X} {K : X -> X -> R} {kappa r} : kernel K -> 0 <= kappa ->
  (forall term, In term r -> K (snd term) (snd term) <= kappa ^ 2) -> norm K r <= kappa * l1_norm r.
Proof.
  intros HK Hkappa Hr. apply le_of_quadratic; [apply Rmult_le_pos, sum_nonneg; auto using Rabs_pos|].
  rewrite norm_squared, Rmult_comm by easy. unfold dot, pairing, l1_norm. termwise term.
  generalize (product_le (fst term) _ _ _ (Rle_refl _) (value_le K HK kappa r _ Hkappa (Hr term H))). rewrite abs_le. lra.
Qed.

Section Certificates.
Context {X : Type} {T : terms X} {w : index T -> R} {K : X -> X -> R} (Hrisk : convex_risk T w) (HK : kernel K).
Context {best f : expansion X} {h : index T -> R}.

Let distance := norm K (sub best f).

(** * Without an intercept. r is the residual 2λf + Σ w_k h_k Φ_k. *)
Section Radius.
Context {lam : R} (Hlam : 0 < lam) (Hbest : minimizer (total T w) lam K best).

(** The form that the certificate uses. The two radii below are its cases Γ = 0 and r = 0. *)
Theorem error_radius {r Gamma} : gaps_le T w (eval K f) h Gamma -> same r (scale (2 * lam) f ++ gradient T w h) ->
  2 * lam * distance ^ 2 <= norm K r * distance + Gamma.
Proof.
  rewrite <- predictor_0. intros Hgap Hr.
  generalize (error_inequality T w K Hrisk HK false lam best 0 f 0 h Gamma (minimizer_least _ _ _ _ Hbest) (fun _ =>
    eq_refl) Hgap)
    (cauchy_schwarz K HK r (sub best f)).
  rewrite <- norm_squared, abs_le by easy. unfold dot, distance. rewrite Hr. lra.
Qed.

Theorem radius_by_residual {r} : slopes T (eval K f) h -> same r (scale (2 * lam) f ++ gradient T w h) ->
  distance <= norm K r / (2 * lam).
Proof.
  intros Hh Hr. apply le_div, le_of_quadratic; [lra | apply norm_nonneg |].
  generalize (Rmult_le_compat_l lam _ _ ltac:(lra) (error_radius (slopes_have_no_gap T w _ _ Hh) Hr)). lra.
Qed.

(** Γ is the duality gap. The primal alone would give λ in place of 2λ. *)
Theorem radius_by_gap {Gamma} : gaps_le T w (eval K f) h Gamma -> same (scale (- (2 * lam)) f) (gradient T w h) ->
  2 * lam * distance ^ 2 <= Gamma.
Proof.
  intros Hgap Hf. eapply Rle_trans; [apply (error_radius (r := []) Hgap)|].
  - intros u. rewrite pairing_app, <- Hf, !pairing_scale. cbn. ring.
  - unfold norm, dot. cbn. rewrite sqrt_0. lra.
Qed.
End Radius.

(** * With a free intercept, for slopes that balance exactly. Intercept.v does without that. *)

Theorem intercept_gap {lam b_best b Gamma} : least true (total T w) lam K best b_best ->
  gaps_le T w (predictor K f b) h Gamma -> same (scale (- (2 * lam)) f) (gradient T w h) ->
  coefficient_sum (gradient T w h) = 0 -> 2 * lam * distance ^ 2 <= Gamma.
Proof.
  unfold coefficient_sum. intros Hbest Hgap Hf Hsum.
  generalize (error_inequality T w K Hrisk HK true lam best b_best f b h Gamma Hbest ltac:(easy) Hgap).
  rewrite <- norm_squared, Hsum by easy. unfold dot, distance. rewrite pairing_app, <- Hf, !pairing_scale. lra.
Qed.

(** * Neighbourhoods, with or without an intercept

    T and w are those of the changed problem, scaled to ½‖f‖² + Σ C_k L_k; a dropped row has the weight 0.
    The coefficients that would suit it at (f, b) are −Σ C_k h_k Φ_k. *)
Section Neighbourhood.
Context {free : bool} {b_best b Gamma : R} (Hbest : least free (total T w) (/ 2) K best b_best).
Context (Hb : allowed free b) (Hgap : gaps_le T w (predictor K f b) h Gamma).

Let e := fun x => predictor K best b_best x - predictor K f b x.

Let pairing_e v : pairing v e = dot K v (sub best f) + (b_best - b) * coefficient_sum v.
Proof.
  rewrite (pairing_linear v 1 (eval K (sub best f)) (b_best - b) (fun _ => 1)); [unfold dot, coefficient_sum; ring|].
  intros x. unfold e, predictor. rewrite eval_sub. ring.
Qed.

Let intercept_drops c : (free = true -> c = 0) -> (b_best - b) * c = 0.
Proof. destruct free; intros H; [rewrite H | rewrite Hb, (proj1 Hbest)]; easy || ring. Qed.

(** The form that the audit uses. v is f less the coefficients that would suit. *)
Theorem ball_by_values {v} : (free = true -> coefficient_sum f = 0) -> same v (f ++ gradient T w h) ->
  distance ^ 2 <= Gamma - pairing v e.
Proof.
  intros Hf%intercept_drops Hv. generalize (error_inequality T w K Hrisk HK _ _ _ _ _ _ _ _ Hbest Hb Hgap).
  rewrite <- norm_squared, Hv, pairing_app, !pairing_e, dot_app_l, dot_scale_l by easy.
  unfold distance, coefficient_sum in *. lra.
Qed.

(** For exact slopes g is a subgradient of the objective at f, and Γ = 0: the ball around f − g/2 with the radius ‖g‖/2. *)
Theorem ball {g} : free = false -> same g (f ++ gradient T w h) ->
  norm K (sub best (sub f (scale (/ 2) g))) ^ 2 <= Gamma + (norm K g / 2) ^ 2.
Proof.
  intros Hfree Hg. generalize (ball_by_values ltac:(congruence) Hg). rewrite pairing_e, intercept_drops by congruence.
  unfold distance. generalize (norm_squared K HK (sub best f)) (norm_squared K HK g)
    (norm_squared K HK (sub best (sub f (scale (/ 2) g)))).
  generalize (norm K (sub best f)) (norm K (sub best (sub f (scale (/ 2) g)))). intros ? ?.
  expand. rewrite (dot_sym K best g HK), (dot_sym K f g HK). lra.
Qed.

(** The form that the audit uses. f is a less the pull σs at x, and a + d are the coefficients that would suit.
    μ is Σ d if there is an intercept, and else any number. *)
Theorem tilt {a d x sigma s mu} : same f (sub a (scale (sigma * s) (point x))) ->
  same (a ++ d) (scale (-1) (gradient T w h)) ->
  (free = true -> coefficient_sum a = sigma * s /\ mu = coefficient_sum d) ->
  - Gamma - norm K (sub d (scale mu (point x))) ^ 2 / 4 <= (sigma * s + mu) * e x.
Proof.
  intros Hf Hd Hfree. set (v := sub d (scale mu (point x))).
  assert (Hball : distance ^ 2 <= Gamma - pairing (scale (-1) (v ++ scale (sigma * s + mu) (point x))) e).
  { apply ball_by_values.
    - intros [Ha _]%Hfree. unfold coefficient_sum in *. rewrite Hf, pairing_sub, pairing_scale, pairing_point. lra.
    - intros u. generalize (Hf u) (Hd u). unfold v, sub. repeat rewrite ?pairing_app, ?pairing_scale. lra. }
  rewrite pairing_scale, pairing_app, pairing_scale, pairing_point, pairing_e, intercept_drops in Hball.
  - generalize (cauchy_schwarz K HK v (sub best f)) (pow2_ge_0 (distance - norm K v / 2)).
    rewrite abs_le. unfold distance in *. lra.
  - intros [_ ->]%Hfree. unfold v, coefficient_sum. rewrite pairing_sub, pairing_scale, pairing_point. ring.
Qed.

(** Solved for the prediction. The rows shed v = −d, and μ = −Σ v. *)
Theorem tilt_prediction {a d x sigma s} : sigma = 1 \/ sigma = -1 -> same f (sub a (scale (sigma * s) (point x))) ->
  same (a ++ d) (scale (-1) (gradient T w h)) -> (free = true -> coefficient_sum a = sigma * s) ->
  let mu := coefficient_sum d in 0 < s + sigma * mu ->
  sigma * predictor K f b x - (4 * Gamma + norm K (sub d (scale mu (point x))) ^ 2) / (4 * (s + sigma * mu))
  <= sigma * predictor K best b_best x.
Proof.
  intros Hsigma Hf Hd Hfree mu Hpositive. generalize (tilt (mu := mu) Hf Hd ltac:(auto)).
  generalize (norm K (sub d (scale mu (point x))) ^ 2). intros n H.
  enough (- (sigma * e x) <= (4 * Gamma + n) / (4 * (s + sigma * mu))) by (unfold e in *; lra).
  apply le_div; [lra|]. destruct Hsigma; subst sigma; lra.
Qed.
End Neighbourhood.

(** Only λ changes, from λ1 to λ2 = λ1/r. *)
Theorem ball_for_lambda {free lam1 lam2 b b_best} : 0 < lam2 ->
  least free (total T w) lam1 K f b -> least free (total T w) lam2 K best b_best ->
  let r := lam1 / lam2 in norm K (sub best (scale ((1 + r) / 2) f)) <= Rabs (1 - r) * norm K f / 2.
Proof.
  intros Hlam H1 H2 r.
  generalize (first_order T w K Hrisk HK _ _ _ _ best b_best H1 (proj1 H2))
    (first_order T w K Hrisk HK _ _ _ _ f b H2 (proj1 H1)).
  replace lam1 with (lam2 * r) by (unfold r; field; lra). clearbody r. intros A B.
  apply norm_le; [easy | generalize (Rmult_le_pos _ _ (Rabs_pos (1 - r)) (norm_nonneg K f)); lra |].
  replace (_ / 2 * (_ / 2)) with (Rabs (1 - r) ^ 2 * (norm K f * norm K f) / 4) by field.
  rewrite pow2_abs, norm_squared by easy. apply (Rmult_le_reg_l lam2); [easy|]. revert A B.
  expand. rewrite (dot_sym K f best HK). lra.
Qed.
End Certificates.
