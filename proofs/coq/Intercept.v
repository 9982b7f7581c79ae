(** A free intercept: how far the best ones move, the certificate that follows, and how far a whole predictor moves.
    That a minimizer and the ends exist is a hypothesis: with one class alone they need not. *)

From Stability Require Export Certificates Settings WorstSums.

Definition best_intercept {X} (risk : (X -> R) -> R) (u : X -> R) b :=
  forall c, risk (fun x => u x + b) <= risk (fun x => u x + c).

Definition intercept_ends {X} (risk : (X -> R) -> R) u low high :=
  best_intercept risk u low /\ best_intercept risk u high /\ forall b, best_intercept risk u b -> low <= b <= high.

Lemma convex_exchange phi a p q d : convex phi -> a <= p <= d -> p + q = a + d -> phi p + phi q <= phi a + phi d.
Proof.
  intros H Hp E. destruct (Req_dec a d); [replace p with a by lra; replace q with d by lra; lra|].
  set (t := (p - a) / (d - a)). assert (Et : t * (d - a) = p - a) by (unfold t; field; lra).
  assert (Ht : 0 <= t <= 1) by (split; apply (Rmult_le_reg_r (d - a)); lra). generalize (H d a t Ht) (H a d t Ht).
  replace (t * d + (1 - t) * a) with p by lra. replace (t * a + (1 - t) * d) with q by lra. lra.
Qed.

Section Intercept.
Context {X Y : Type} {Z : list (X * Y)} {L : Y -> R -> R} {w : X * Y -> R} (Hrisk : convex_risk (rows Z L) w).

Notation T := (rows Z L).
Let near (u v : X -> R) c := forall z, In z Z -> Rabs (v (fst z) - u (fst z)) <= c.

(** If b' lies further than c from b, then the point between them at the distance c is as good as b'. *)
Lemma intercept_follows {u v c b b'} : 0 <= c -> near u v c ->
  best_intercept (total T w) u b -> best_intercept (total T w) v b' ->
  exists b'', best_intercept (total T w) v b'' /\ Rabs (b'' - b) <= c.
Proof.
  intros Hc Hnear Hb Hb'.
  assert (H : forall s, s = c /\ b + c <= b' \/ s = - c /\ b' <= b - c -> best_intercept (total T w) v (b + s)).
  { intros s Hs a. generalize (Hb (b' - s)) (Hb' a).
    enough (total T w (fun x => v x + (b + s)) + total T w (fun x => u x + (b' - s))
            <= total T w (fun x => u x + b) + total T w (fun x => v x + b')) by lra.
    unfold total. simpl. termwise z. rewrite !pairing_point, <- !Rmult_plus_distr_l.
    apply Rmult_le_compat_l; [apply Hrisk|]. pose proof (Hnear z H) as ?%abs_le.
    destruct Hs; [|rewrite (Rplus_comm (L _ (u _ + b)))]; apply convex_exchange; try apply (costs_convex T w Hrisk z); lra. }
  destruct (Rle_dec (b + c) b'); [exists (b + c) | destruct (Rle_dec b' (b - c)); [exists (b + - c) | exists b']];
    (split; [auto | apply abs_le; lra]).
Qed.

(** The ends of the interval of best intercepts, and so its midpoint, move by no more than the values at the rows. *)
Theorem ends_move {u v c low high low' high'} : 0 <= c -> near u v c ->
  intercept_ends (total T w) u low high -> intercept_ends (total T w) v low' high' ->
  Rabs (low' - low) <= c /\ Rabs (high' - high) <= c.
Proof.
  intros Hc Hnear (Hlow & Hhigh & Hu) (Hlow' & Hhigh' & Hv).
  assert (Hback : near v u c) by (intros z Hz; rewrite Rabs_minus_sym; auto).
  destruct (intercept_follows Hc Hnear Hlow Hlow') as (? & ?%Hv & ?%abs_le),
    (intercept_follows Hc Hnear Hhigh Hlow') as (? & ?%Hv & ?%abs_le),
    (intercept_follows Hc Hback Hlow' Hlow) as (? & ?%Hu & ?%abs_le),
    (intercept_follows Hc Hback Hhigh' Hlow) as (? & ?%Hu & ?%abs_le).
  rewrite !abs_le. lra.
Qed.

(** So the predictor with the middle of its best intercepts moves by at most ‖g − f‖·(√K(x, x) + κ). *)
Theorem prediction_moves {K kappa f g low high low' high'} x size : kernel K -> 0 <= kappa -> 0 <= size ->
  K x x <= size ^ 2 ->
  (forall z, In z Z -> K (fst z) (fst z) <= kappa ^ 2) ->
  intercept_ends (total T w) (eval K f) low high -> intercept_ends (total T w) (eval K g) low' high' ->
  Rabs (predictor K g ((low' + high') / 2) x - predictor K f ((low + high) / 2) x) <= (size + kappa) * norm K (sub g f).
Proof.
  intros HK Hkappa Hsize Hx Hrows Hf Hg. generalize (value_le K HK size (sub g f) x Hsize Hx). unfold predictor.
  destruct (@ends_move (eval K f) (eval K g) (kappa * norm K (sub g f)) low high low' high');
    auto using Rmult_le_pos, norm_nonneg.
  - intros z Hz. rewrite <- eval_sub. apply value_le; auto.
  - rewrite eval_sub, !abs_le in *. lra.
Qed.

(** The form that the certificate uses. b lies within d of a best intercept for f, and the slopes add up to s. *)
Theorem intercept_radius {K kappa lam best b_best f b0 b d h Gamma r} :
  kernel K -> 0 <= kappa -> (forall z, In z Z -> K (fst z) (fst z) <= kappa ^ 2) ->
  least true (total T w) lam K best b_best -> best_intercept (total T w) (eval K f) b0 -> Rabs (b - b0) <= d ->
  gaps_le T w (predictor K f b) h Gamma -> same r (scale (2 * lam) f ++ gradient T w h) ->
  let s := coefficient_sum (gradient T w h) in let distance := norm K (sub best f) in
  2 * lam * distance ^ 2 <= (norm K r + kappa * Rabs s) * distance + Gamma + Rabs s * d.
Proof.
  intros HK Hkappa Hrows [_ Hbest] Hb0 Hd Hgap Hr s distance.
  destruct (@intercept_follows (eval K f) (eval K best) (kappa * distance) b0 b_best) as (b' & Hb' & Hclose).
  - apply Rmult_le_pos, norm_nonneg. easy.
  - intros z Hz. rewrite <- eval_sub. apply value_le; auto.
  - easy.
  - intros c. generalize (Hbest best c ltac:(easy)). unfold predictor. lra.
  - assert (Hleast : least true (total T w) lam K best b').
    { split; [easy|]. intros g c Hc. generalize (Hbest g c Hc) (Hb' b_best). unfold predictor. lra. }
    assert (Hfar : Rabs (b' - b) <= kappa * distance + d) by (rewrite abs_le in *; lra).
    generalize (error_inequality T w K Hrisk HK true lam best b' f b h Gamma Hleast ltac:(easy) Hgap)
      (cauchy_schwarz K HK r (sub best f)) (product_le _ s _ _ Hfar (Rle_refl _)).
    rewrite <- norm_squared, !abs_le by easy. unfold dot, distance, s, coefficient_sum. rewrite Hr. lra.
Qed.
End Intercept.

(** The form that the audit uses. The dual variables a have the gaps [gap] in a problem with the losses [before].
    Some rows then change, and one that does would need the dual variable a − v. *)
Theorem gap_inequality {X Y} {Z : list (X * Y)} {before after : Y -> R ->
  R} {K free best b_best b} a v gap (changed : X * Y -> bool) :
  let f := map (fun z => (a z, fst z)) Z in let u := predictor K f b in
  kernel K -> (forall y, convex (after y)) -> allowed free b -> (free = true -> sum Z a = 0) ->
  (forall z, In z Z -> gap_le (before (snd z)) (u (fst z)) (- a z) (gap z)
     /\ if changed z then subgradient (after (snd z)) (u (fst z)) (v z - a z) else after (snd z) = before (snd z)) ->
  least free (total (rows Z after) (fun _ => 1)) (/ 2) K best b_best ->
  norm K (sub best f) ^ 2
  <= sum Z gap + sum_of_chosen changed Z (fun z => Rabs (v z) * Rabs (predictor K best b_best (fst z) - u (fst z))).
Proof.
  intros f u HK Hconvex Hb Ha Hrows Hbest. set (h := fun z => if changed z then v z - a z else - a z).
  assert (Hrisk : convex_risk (rows Z after) (fun _ => 1)) by (split; intros; [apply Hconvex | lra]).
  assert (Hgap : gaps_le (rows Z after) (fun _ => 1) u h (sum Z gap)).
  { exists gap. split; [|termwise z; lra]. intros z [Hbefore Hafter]%Hrows s. simpl. rewrite pairing_point. unfold h.
    destruct (changed z); [generalize (Hafter s) (Hbefore (u (fst z))); lra | rewrite Hafter; apply Hbefore]. }
  eapply Rle_trans; [eapply (ball_by_values Hrisk HK Hbest Hb Hgap); [|intros ?; reflexivity]|].
  - intros <-%Ha. unfold coefficient_sum, pairing, f. rewrite sum_map. apply sum_ext. intros. simpl. ring.
  - rewrite pairing_app, pairing_gradient. unfold pairing at 1, f at 1, sum_of_chosen. rewrite sum_map. fold u. simpl.
    termwise z.
    rewrite pairing_point, <- Rabs_mult. unfold h. destruct (changed z); cases; lra.
Qed.

(** * From the spread of f1 − f2 to the predictors themselves *)
Section Predictors.
Context {X Y : Type} {Z : list (X * Y)} {L : Y -> R -> R} {lip lam1 lam2 b1 b2 : R} {P1 P2 : X * Y -> R}.
Context {K1 K2 : X -> X -> R} {f1 f2 : expansion X} (HL : lipschitz_loss L lip).
Context (HP1 : probability Z P1) (HP2 : probability Z P2) (Hlam1 : 0 < lam1) (Hlam2 : 0 < lam2) (HK1 : kernel K1)
  (HK2 : kernel K2).
Context (H1 : least true (mean_loss Z L P1) lam1 K1 f1 b1) (H2 : least true (mean_loss Z L P2) lam2 K2 f2 b2).

Notation T := (rows Z (shifted L)).
Let u1 := predictor K1 f1 b1.
Let u2 := predictor K2 f2 b2.
Let HT := rows_regular Z L lip P1 HP1 HL.

Lemma balanced_slopes {P lam K f b} : probability Z P -> 0 < lam -> kernel K -> least true (mean_loss Z L P) lam K f b ->
  exists h, slopes T (predictor K f b) h /\ sum Z (fun z => P z * h z) = 0.
Proof.
  rewrite rows_total. intros HP Hlam HK (s & E & ->)%(representer HT (mass_nonneg _ _ HP) Hlam HK). exists (slope s).
  unfold predictor. rewrite E. split; [apply s|]. rewrite <- (slope_balanced s eq_refl). unfold coefficient_sum.
  rewrite pairing_gradient. apply sum_ext. intros. cbn. ring.
Qed.

(** If u1 + t lies strictly between u1 and u2, so do its slopes, and their mean under P1 is at most lip·tv in size. *)
Lemma slope_between t : (forall x, u1 x < u1 x + t < u2 x) \/ (forall x, u2 x < u1 x + t < u1 x) ->
  exists h, subgradient (fun b => mean_loss Z L P1 (fun x => u1 x + b)) t h /\ Rabs h <= lip * total_variation Z P1 P2.
Proof.
  intros Hbetween. destruct (balanced_slopes HP1 Hlam1 HK1 H1) as (h1 & G1 & E1), (balanced_slopes HP2 Hlam2 HK2 H2)
    as (h2 & G2 & E2).
  destruct (slopes_exist K1 HK1 T lip (fun _ => 0) HT (fun _ => Rle_refl 0) (fun x => u1 x + t)) as [h G].
  replace (fun x => u1 x + t - _) with (fun x => u1 x + t) in G.
  2: extensionality x; unfold eval; rewrite pairing_gradient, (sum_ext _ _ (fun _ => 0)), sum_zero; intros; ring.
  pose proof (mass_nonneg _ _ HP1) as Hpos. exists (sum Z (fun z => P1 z * h z)). split.
  - intros s. unfold mean_loss. rewrite <- sum_scale_r. termwise z.
    generalize (Rmult_le_compat_l _ _ _ (Hpos z) (G z H (u1 (fst z) + s))).
    simpl. rewrite pairing_point. lra.
  - assert (Hfar : Rabs (sum Z (fun z => P1 z * h2 z) - sum Z (fun z => P2 z * h2 z)) <= lip * total_variation Z P1 P2).
    { unfold total_variation. termwise z. rewrite <- Rmult_minus_distr_r, (Rmult_comm lip). apply product_le; [lra|].
      eapply slope_le; [apply HT | now apply G2]. }
    assert (Hle : forall u h u' h', slopes T u h -> slopes T u' h' -> (forall x, u x < u' x) ->
                    sum Z (fun z => P1 z * h z) <= sum Z (fun z => P1 z * h' z)).
    { intros u g u' g' Hg Hg' Hlt. termwise z. apply Rmult_le_compat_l; [easy|].
      generalize (monotone _ _ _ _ _ (Hg z H) (Hg' z H)) (Hlt (fst z)). simpl. rewrite !pairing_point. clear. nra. }
    rewrite abs_le in *. destruct Hbetween as [B | B].
    + generalize (Hle _ _ _ _ G1 G (fun x => proj1 (B x))) (Hle _ _ _ _ G G2 (fun x => proj2 (B x))). lra.
    + generalize (Hle _ _ _ _ G2 G (fun x => proj1 (B x))) (Hle _ _ _ _ G G1 (fun x => proj2 (B x))). lra.
Qed.

Theorem predictor_change {spread omega} : spread_le (fun x => eval K1 f1 x - eval K2 f2 x) spread ->
  (forall t h, subgradient (fun b => mean_loss Z L P1 (fun x => u1 x + b)) t h ->
               Rabs h <= lip * total_variation Z P1 P2 -> Rabs t <= omega) ->
  sup_le (fun x => u1 x - u2 x) (omega + spread).
Proof.
  intros Hspread Homega x. assert (Hpos : 0 <= omega).
  { rewrite <- Rabs_R0. apply (Homega 0 0).
    - intros s. generalize (proj2 H1 f1 (b1 + s) ltac:(easy)). unfold u1, predictor.
      rewrite !(functional_extensionality _ _ (fun x => Rplus_assoc (eval K1 f1 x) b1 _)), Rplus_0_r. lra.
    - rewrite Rabs_R0. apply Rmult_le_pos; [apply HL | apply sum_nonneg; auto using Rabs_pos]. }
  apply abs_le. split; apply Rnot_lt_le; intros Hfar;
    [destruct (slope_between ((omega + (u2 x - u1 x - spread)) / 2)) as (h & Hh & Hsmall); [left|]
    | destruct (slope_between (- (omega + (u1 x - u2 x - spread)) / 2)) as (h & Hh & Hsmall); [right|]];
    try (generalize (Homega _ _ Hh Hsmall); rewrite abs_le; lra);
    intros x'; generalize (Hspread x x') (Hspread x' x); unfold u1, u2, predictor in *; lra.
Qed.
End Predictors.
