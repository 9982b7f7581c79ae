(** The box of an audit: influence with a proved remainder, for every problem that drops and flips a few rows.

    A problem minimizes ½⟨m, m⟩ + Σ ψ_j(m(x_j)) over the models m. ψ_j depends on the state of row j, and has no kinks. *)

From Stability Require Export Optimality WorstSums Miranda.

(** Models can be added and scaled. The penalty may vanish, as it does on an intercept. *)
Record models X := {
  model :> Type; value : model -> X -> R; penalty : model -> model -> R; add_multiple : model -> R -> model -> model;
  value_linear : forall m c v x, value (add_multiple m c v) x = value m x + c * value v x;
  penalty_linear : forall m c v u, penalty (add_multiple m c v) u = penalty m u + c * penalty v u;
  penalty_symmetric : forall m v, penalty m v = penalty v m;
  penalty_nonneg : forall m, 0 <= penalty m m }.
Arguments value {X _}. Arguments penalty {X _}. Arguments add_multiple {X _}.

(** ψ is convex, and ψ' is its continuous derivative. *)
Definition without_kinks (psi psi' : R -> R) :=
  forall t, derivable_pt_lim psi t (psi' t) /\ subgradient psi t (psi' t) /\ continuity_pt psi' t.

(** [fit] is any model with the dual variables a. [influence x] is H⁻¹Φ(x), for the Hessian H with the curvatures w. *)
Record proposal {X I} (M : models X) (rows : list I) (x : I -> X) := {
  fit : M; dual : I -> R; curvature : I -> R; influence : X -> M;
  dual_of_fit : forall v : M, penalty fit v = sum rows (fun k => dual k * value v (x k));
  inverts_hessian : forall z (v : M),
    penalty (influence z) v + sum rows (fun k => curvature k * value (influence z) (x k) * value v (x k)) = value v z }.
Arguments fit {X I M rows x}. Arguments dual {X I M rows x}. Arguments curvature {X I M rows x}.
  Arguments influence {X I M rows x}.

Lemma first_exit {I} (l : list I) lo hi t tau : in_box l lo hi t ->
  exists s, 0 <= s <= 1 /\ in_box l lo hi (fun j => t j + s * tau j)
  /\ (s = 1 \/ exists j, In j l /\ (t j + s * tau j = lo j \/ t j + s * tau j = hi j)).
Proof.
  induction l as [|e l IH]; intros Hbox; [exists 1; split; [lra|]; split; [easy | now left]|].
  destruct IH as (s & Hs & Hin & Hend); [intros j ?; apply Hbox; now right|]. pose proof (Hbox e (or_introl eq_refl)) as He.
  destruct (decide (lo e <= t e + s * tau e <= hi e)) as [Hstays | Hleaves].
  - exists s. split; [easy|]. split; [intros j [<- | ?]; auto|]. destruct Hend as [|(j & ? & ?)]; simpl; eauto.
  - assert (Htau : tau e <> 0) by (intros E; rewrite E in Hleaves; lra).
    assert (exists s', 0 <= s' <= s /\ (t e + s' * tau e = lo e \/ t e + s' * tau e = hi e)) as (s' & Hs' & Hface).
    { assert (E : forall b, (b - t e) / tau e * tau e = b - t e) by (intros; now field).
      destruct (Rlt_dec 0 (tau e)); [exists ((hi e - t e) / tau e); generalize (E (hi e)) | exists ((lo e - t e) / tau e);
        generalize (E (lo e))];
        generalize ((hi e - t e) / tau e) ((lo e - t e) / tau e); clear E; intros; (split; [split; nra | lra]). }
    exists s'. split; [lra|]. split; [|simpl; eauto]. intros j [<- | Hj]; [lra|].
    generalize (Hin j Hj) (Hbox j (or_intror Hj)). clear - Hs'. destruct (Rle_dec 0 (tau j)); split; nra.
Qed.

Section Box.
Context {X I : Type} {M : models X} {rows : list I} {x : I -> X} (Hrows : NoDup rows) (F : proposal M rows x).

Definition G z k := value (influence F z) (x k).
Definition move (m : M) z := value m z - value (fit F) z.
Definition remainder (psi' : R -> R) k t := curvature F k * t - psi' (value (fit F) (x k) + t) - dual F k.
Definition objective (psi : I -> R -> R) (m : M) := penalty m m / 2 + sum rows (fun k => psi k (value m (x k))).
Definition minimizes psi (m : M) := forall v, objective psi m <= objective psi v.

Lemma influence_symmetric z z' : value (influence F z) z' = value (influence F z') z.
Proof.
  rewrite <- !(inverts_hessian _ _ _ F _ (influence F _)) at 1. rewrite penalty_symmetric. f_equal. termwise k. ring.
Qed.

Lemma penalty_along (m v : M) c :
  penalty (add_multiple m c v) (add_multiple m c v) = penalty m m + 2 * c * penalty m v + c * c * penalty v v.
Proof.
  rewrite penalty_linear, !(penalty_symmetric _ _ _ (add_multiple m c v)), !penalty_linear, (penalty_symmetric _ _ v m).
  ring.
Qed.

Section OneProblem.
Context {psi psi' : I -> R -> R} (Hpsi : forall k, without_kinks (psi k) (psi' k)).

Let r k := remainder (psi' k) k.
Let derivative (m v : M) := penalty m v + sum rows (fun k => psi' k (value m (x k)) * value v (x k)).

Lemma objective_tangent m v : objective psi m + derivative m v - derivative m m <= objective psi v.
Proof.
  generalize (penalty_nonneg _ _ (add_multiple m (-1) v)). rewrite penalty_along. unfold objective, derivative.
  enough (sum rows (fun k => psi k (value m (x k))) + sum rows (fun k => psi' k (value m (x k)) * value v (x k))
          - sum rows (fun k => psi' k (value m (x k)) * value m (x k)) <= sum rows (fun k => psi k (value v (x k)))) by lra.
  termwise k. generalize (proj1 (proj2 (Hpsi k (value m (x k)))) (value v (x k))). lra.
Qed.

Lemma stationary m : minimizes psi m <-> forall v, derivative m v = 0.
Proof.
  split; intros H v; [|generalize (objective_tangent m v); rewrite !H; lra]. symmetry.
  apply (subgradient_is_derivative (fun c => objective psi (add_multiple m c v)) 0).
  - unfold objective. apply derivable_pt_lim_plus.
    + rewrite (functional_extensionality _ _ (fun c => f_equal (fun p => p / 2) (penalty_along m v c))).
      generalize (penalty m m) (penalty m v) (penalty v v). intros a b c. differentiate. lra.
    + clear r derivative. induction rows as [|k l IH] in |- *;
        [apply derivable_pt_lim_const | apply derivable_pt_lim_plus, IH].
      rewrite (functional_extensionality _ _ (fun c => f_equal (psi k) (value_linear _ _ m c v (x k)))).
      apply (derivable_pt_lim_comp (fun c => value m (x k) + c * value v (x k))); [differentiate; lra|].
      rewrite Rmult_0_l, Rplus_0_r. apply Hpsi.
  - intros c. replace (objective psi (add_multiple m 0 v)) with (objective psi m);
      [generalize (H (add_multiple m c v)); lra|].
    unfold objective. rewrite penalty_along. f_equal; [lra|]. termwise k. now rewrite value_linear, Rmult_0_l, Rplus_0_r.
Qed.

(** The identity t = G·r(t), at the rows and at every other point. *)
Theorem influence_identity m z : minimizes psi m -> move m z = sum rows (fun k => G z k * r k (move m (x k))).
Proof.
  intros H. pose proof (proj1 (stationary m) H (influence F z)) as E. unfold derivative in E. unfold move at 1.
  rewrite <- !(inverts_hessian _ _ _ F z), !(penalty_symmetric _ _ (influence F z)), dual_of_fit.
  replace (penalty m _) with (-1 * sum rows (fun k => psi' k (value m (x k)) * value (influence F z) (x k))) by lra.
  termwise k. unfold r, remainder, move, G. rewrite Rplus_minus. ring.
Qed.

Lemma combination (m0 : M) (c : I -> R) (v : I -> M) l : exists m, forall A : M -> R,
  (forall m c v, A (add_multiple m c v) = A m + c * A v) -> A m = A m0 + sum l (fun k => c k * A (v k)).
Proof.
  induction l as [|k l [m H]]; [exists m0 | exists (add_multiple m (c k) (v k))]; intros A HA; simpl; rewrite ?HA, ?(H A HA);
    ring.
Qed.

Lemma fixed_point_minimizes t : (forall j, In j rows -> t j = sum rows (fun k => G (x j) k * r k (t k))) ->
  exists m, minimizes psi m /\ forall j, In j rows -> move m (x j) = t j.
Proof.
  intros Ht. destruct (combination (fit F) (fun k => r k (t k)) (fun k => influence F (x k)) rows) as [m Hm].
  assert (Hmove : forall z, move m z = sum rows (fun k => r k (t k) * value (influence F (x k)) z)).
  { intros z. unfold move. rewrite (Hm (fun m => value m z)); [ring | intros; apply value_linear]. }
  assert (Hrow : forall j, In j rows -> move m (x j) = t j).
  { intros j Hj. rewrite Hmove, Ht by easy. termwise k. unfold G. rewrite influence_symmetric. ring. }
  exists m. split; [|easy]. apply stationary. intros v. unfold derivative.
  assert (E : sum rows (fun k => r k (t k) * penalty (influence F (x k)) v) + sum rows (fun j =>
    curvature F j * t j * value v (x j))
              = sum rows (fun k => r k (t k) * value v (x k))).
  { rewrite (sum_ext rows (fun j => curvature F j * t j * _)
               (fun j => sum rows (fun k => r k (t k) * (curvature F j * value (influence F (x k)) (x j) * value v (x j))))).
    - rewrite sum_swap. termwise k. rewrite sum_scale, <- (inverts_hessian _ _ _ F (x k) v). ring.
    - intros j Hj. rewrite <- (Hrow j Hj), Hmove, Rmult_comm. termwise k. ring. }
  rewrite (Hm (fun m => penalty m v)), dual_of_fit by (intros; apply penalty_linear).
  enough (sum rows (fun k => dual F k * value v (x k)) + sum rows (fun k => psi' k (value m (x k)) * value v (x k))
          + sum rows (fun k => r k (t k) * value v (x k)) = sum rows (fun j => curvature F j * t j * value v (x j))) by lra.
  termwise k. rewrite <- (Hrow k H). unfold r, remainder, move. rewrite Rplus_minus. ring.
Qed.

(** Two minimizers have only minimizers between them. *)
Lemma minimizers_convex m m' s : minimizes psi m -> minimizes psi m' -> 0 <= s <= 1 ->
  minimizes psi (add_multiple m s (add_multiple m' (-1) m)).
Proof.
  intros H H' Hs v. set (u := add_multiple m s _).
  assert (E : derivative u u = (1 - s) * derivative u m + s * derivative u m').
  { unfold derivative. rewrite !(penalty_symmetric _ _ u m), (penalty_symmetric _ _ u m'). unfold u at 1.
    rewrite !penalty_linear.
    enough (sum rows (fun k => psi' k (value u (x k)) * value u (x k)) = (1 - s) * sum rows (fun k =>
      psi' k (value u (x k)) * value m (x k))
            + s * sum rows (fun k => psi' k (value u (x k)) * value m' (x k))) by lra.
    termwise k. unfold u at 2. rewrite !value_linear. ring. }
  generalize (Rmult_le_compat_l (1 - s) _ _ ltac:(lra) (Rle_trans _ _ _ (objective_tangent u m) (H v)))
    (Rmult_le_compat_l s _ _ ltac:(lra) (Rle_trans _ _ _ (objective_tangent u m') (H' v))). lra.
Qed.

Lemma continuous_residual j z t : continuous_at (fun t => t j - sum rows (fun k => G z k * r k (t k))) t.
Proof.
  apply continuous_minus; [apply (continuous_coordinate (fun v => v)), derivable_continuous_pt, derivable_pt_id|].
  apply continuous_sum. intros k. apply (continuous_coordinate (fun v => G z k * r k v)). unfold r, remainder.
  assert (continuity (psi' k)) by (intros v; apply Hpsi).
  generalize (G z k) (curvature F k) (value (fit F) (x k)) (dual F k) (t k).
  generalize dependent (psi' k). clear. intros. reg.
Qed.

(** If t − G·r(t) points outwards on every face of a box, there is a minimizer, and every minimizer lies in the box. *)
Theorem minimizers_in_box lo hi : (forall j, In j rows -> lo j < hi j) ->
  (forall j t, In j rows -> in_box rows lo hi t ->
     let image := sum rows (fun k => G (x j) k * r k (t k)) in (t j = lo j -> lo j < image)
       /\ (t j = hi j -> image < hi j)) ->
  (exists m, minimizes psi m) /\ forall m, minimizes psi m -> in_box rows lo hi (fun j => move m (x j)).
Proof.
  cbv zeta. intros Hwide Hfaces.
  destruct (poincare_miranda rows lo hi (fun j t => t j - sum rows (fun k => G (x j) k * r k (t k))) Hrows Hwide)
    as (t & Hbox & Hfixed).
  { intros. apply continuous_residual. }
  { intros j t Hj Ht. generalize (Hfaces j t Hj Ht). lra. }
  destruct (fixed_point_minimizes t) as (m & Hm & Et); [intros j Hj%Hfixed; lra|]. split; [eauto|]. intros m' Hm'.
  destruct (first_exit rows lo hi t (fun j => move m' (x j) - t j) Hbox) as (s & Hs & Hin & [-> | (j & Hj & Hface)]).
  { intros j Hj%Hin. lra. }
  pose proof (minimizers_convex m m' s Hm Hm' Hs) as Hu. set (u := add_multiple m s _) in Hu.
  assert (Eu : forall j, In j rows -> move u (x j) = t j + s * (move m' (x j) - t j)).
  { intros k Hk. rewrite <- (Et k Hk). unfold move, u. rewrite !value_linear. ring. }
  exfalso. generalize (Hfaces j (fun j => move u (x j)) Hj ltac:(intros k Hk; rewrite Eu; auto)).
  rewrite <- (influence_identity u (x j) Hu), Eu by easy. lra.
Qed.
End OneProblem.

(** * Every problem of a part at once *)

Inductive state := Kept | Dropped | Flipped (class : nat).
Definition is_dropped s := match s with Dropped => true | _ => false end.
Definition is_flipped s := match s with Flipped _ => true | _ => false end.

(** Row k can take the states [can k], with the loss [psi s k] and the interval from [lo s k] to [hi s k]. *)
Context (drops flips : nat) (can : I -> state -> Prop) {psi psi' : state -> I -> R -> R} (lo hi : state -> I -> R).
Context (Hpsi : forall s k, without_kinks (psi s k) (psi' s k)).

Definition in_part (states : I -> state) := (forall k, In k rows -> can k (states k))
  /\ (count (fun k => is_dropped (states k)) rows <= drops)%nat
    /\ (count (fun k => is_flipped (states k)) rows <= flips)%nat.

(** Σ c_k·r_k(T_k) is at most [bound] by worst sums: that for the rows as they are, and what drops and flips can add. *)
Definition by_worst_sums (c : I -> R) bound := exists kept by_drop by_flip,
  (forall k s t, In k rows -> can k s -> lo s k <= t <= hi s k ->
     c k * remainder (psi' s k) k t <= kept k + match s with Kept => 0 | Dropped => by_drop k | Flipped _ => by_flip k end)
  /\ sum rows kept + worst drops rows by_drop + worst flips rows by_flip <= bound.
Definition encloses c low high := by_worst_sums (fun k => - c k) (- low) /\ by_worst_sums c high.

Lemma enclosed {states t c low high} : in_part states ->
  in_box rows (fun k => lo (states k) k) (fun k => hi (states k) k) t ->
  encloses c low high -> low <= sum rows (fun k => c k * remainder (psi' (states k) k) k (t k)) <= high.
Proof.
  intros (Hcan & Hdrops & Hflips) Hbox.
  assert (H : forall c bound, by_worst_sums c bound ->
    sum rows (fun k => c k * remainder (psi' (states k) k) k (t k)) <= bound).
  { intros d bound (kept & by_drop & by_flip & Hterms & Hsum). apply (chosen_le_worst _ _ by_drop) in Hdrops.
    apply (chosen_le_worst _ _ by_flip) in Hflips. eapply Rle_trans, Hsum.
    eapply Rle_trans; [|apply Rplus_le_compat, Hflips; apply Rplus_le_compat_l, Hdrops]. unfold sum_of_chosen. termwise k.
    generalize (Hterms k _ _ H (Hcan k H) (Hbox k H)). destruct (states k); simpl; lra. }
  intros [Hlow%H Hhigh%H]. split; [|easy]. apply Ropp_le_cancel. eapply Rle_trans, Hlow.
  replace (- sum _ _) with (-1 * sum rows (fun k => c k * remainder (psi' (states k) k) k (t k))) by ring. termwise k. lra.
Qed.

(** What the audit checks, for each row in each of its states. The row's own term stands apart from the worst sums. *)
Definition box_checked := forall j s, In j rows -> can j s -> lo s j < hi s j /\ exists low high,
  encloses (fun k => if decide (k = j) then 0 else G (x j) k) low high
  /\ lo s j - G (x j) j * remainder (psi' s j) j (lo s j) < low
    /\ high < hi s j - G (x j) j * remainder (psi' s j) j (hi s j).

Theorem box_encloses states : box_checked -> in_part states -> let changed := fun k => psi (states k) k in
  (exists m, minimizes changed m) /\ forall m z low high, minimizes changed m -> encloses (G z) low high ->
    low <= move m z <= high.
Proof.
  intros Hchecked Hpart changed. pose proof (fun k => Hpsi (states k) k) as Hsmooth.
  destruct (minimizers_in_box Hsmooth (fun k => lo (states k) k) (fun k => hi (states k) k)) as [Hexists Hinside].
  - intros j Hj. now apply Hchecked, Hpart.
  - intros j t Hj Hbox. destruct (Hchecked j _ Hj (proj1 Hpart j Hj))
      as (_ & low & high & Hothers%(enclosed Hpart Hbox) & Hlow & Hhigh).
    cbv zeta. rewrite (sum_apart rows _ j Hrows Hj).
    rewrite (sum_ext rows _ (fun k => (if decide (k = j) then 0 else G (x j) k) * remainder (psi' (states k) k) k (t k)))
      by (intros; destruct (decide _); ring).
    split; intros ->; lra.
  - split; [easy|]. intros m z low high Hm Hz. rewrite (influence_identity Hsmooth m z Hm).
    exact (enclosed Hpart (Hinside m Hm) Hz).
Qed.
End Box.

(** * The two kinds of model *)

Section Kernel.
Context {X I : Type} {K : X -> X -> R} (HK : kernel K) (free : bool) (rows : list I) (x : I -> X).

Definition kernel_models : models X.
Proof.
  refine {| model := expansion X * R; value m z := eval K (fst m) z + (if free then snd m else 0); penalty m v :=
    dot K (fst m) (fst v);
            add_multiple m c v := (fst m ++ scale c (fst v), snd m + c * snd v) |}; intros; cbn [fst snd].
  - abstract (rewrite eval_app, eval_scale; destruct free; ring).
  - abstract (expand; ring).
  - now apply dot_sym.
  - apply HK.
Defined.

Definition on_rows (a : I -> R) : expansion X := map (fun k => (a k, x k)) rows.

Lemma pairing_on_rows a u : pairing (on_rows a) u = sum rows (fun k => a k * u (x k)).
Proof. apply sum_map. Qed.

(** G = K − Z·N⁻¹·Zᵀ, where (y z, β z) is N⁻¹ times the row of Z for the point z, and [root] is √w. *)
Context (a root : I -> R) (b : R) (y : X -> I -> R) (beta : X -> R) (Ha : free = true -> sum rows a = 0).
Let correction z z' := sum rows (fun k => K z' (x k) * root k * y z k) + (if free then beta z else 0).
Context (Hsolved : forall z j, In j rows -> y z j + root j * correction z (x j) = root j * K (x j) z).
Context (Hlast : free = true -> forall z, sum rows (fun k => root k * y z k) = 1).

Theorem kernel_proposal : exists F : proposal kernel_models rows x,
  fit F = (on_rows a, b) /\ dual F = a /\ (forall k, curvature F k = root k ^ 2)
    /\ forall z k, G F z k = K (x k) z - correction z (x k).
Proof.
  set (u := fun z => (sub (point z) (on_rows (fun k => root k * y z k)), - beta z) : kernel_models).
  assert (Eu : forall z z', value (u z) z' = K z' z - correction z z').
  { intros z z'. unfold correction. cbn [value kernel_models u fst snd]. unfold eval.
    rewrite pairing_sub, pairing_point, pairing_on_rows.
    rewrite (sum_ext _ _ (fun k => K z' (x k) * root k * y z k)) by (intros; ring). destruct free; ring. }
  unshelve eexists (Build_proposal X I kernel_models rows x (on_rows a, b) a (fun k => root k ^ 2) u _ _).
  - intros [g c]. cbn [value penalty kernel_models fst snd]. unfold dot. rewrite pairing_on_rows.
    rewrite (sum_ext _ _ _ (fun k _ => Rmult_plus_distr_l _ _ _)), sum_plus, sum_scale_r.
    destruct free; [rewrite Ha by easy|]; ring.
  - intros z [g c]. rewrite (sum_ext _ _ (fun k =>
      root k * y z k * eval K g (x k) + root k * y z k * (if free then c else 0))).
    + cbn [value penalty kernel_models u fst snd]. unfold dot.
      rewrite sum_plus, sum_scale_r, pairing_sub, pairing_point, pairing_on_rows.
      destruct free; [rewrite Hlast by easy|]; ring.
    + intros k Hk. rewrite Eu. replace (y z k) with (root k * K (x k) z - root k * correction z (x k))
        by (generalize (Hsolved z k Hk); lra).
      cbn [value kernel_models fst snd]. ring.
  - repeat split. intros z k. apply Eu.
Qed.
End Kernel.

(** A linear model is a vector, like a point. The intercept is one more feature, and the penalty one more row for each. *)
Section Linear.
Context {D I : Type} (features : list D) (rows : list I) (x : I -> D -> R).

Definition inner (u v : D -> R) := sum features (fun d => u d * v d).

Definition linear_models : models (D -> R).
Proof.
  refine {| model := D -> R; value := inner; penalty _ _ := 0; add_multiple m c v d := m d + c * v d |}; intros; try lra.
  abstract (unfold inner; termwise d; ring).
Defined.

(** G = X·(XᵀWX)⁻¹·Xᵀ, where [solve z] is (XᵀWX)⁻¹z. *)
Theorem linear_proposal coefficients w solve :
  (forall z d, In d features -> sum rows (fun k => w k * inner (solve z) (x k) * x k d) = z d) ->
  exists F : proposal linear_models rows x,
  fit F = coefficients /\ dual F = (fun _ => 0) /\ curvature F = w /\ forall z k, G F z k = inner (solve z) (x k).
Proof.
  intros H. unshelve eexists (Build_proposal _ I linear_models rows x coefficients (fun _ => 0) w solve _ _); [| |easy].
  - intros v. simpl. rewrite sum_scale. ring.
  - intros z v. simpl. rewrite Rplus_0_l. unfold inner at 2 3. erewrite sum_ext by (intros; symmetry; apply sum_scale).
    rewrite sum_swap. apply sum_ext. intros d Hd. rewrite <- (H z d Hd). termwise k. ring.
Qed.
End Linear.
