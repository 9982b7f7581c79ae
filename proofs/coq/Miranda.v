(** The theorem of Poincaré and Miranda: n continuous functions, each with opposite signs on two opposite faces of a
    box, have a common zero in it. It is equivalent to Brouwer's, which the standard library lacks.

    On a grid, let g_i be 1 where function i is positive, and else 0. By Stokes' theorem the discrete form
    dg_1 ∧ … ∧ dg_n adds up to 1. So on some cell of the grid, however fine, no g_i is constant. *)

From Coq Require Import Classical.
From Stability Require Export Sums.

Lemma uniform_on_interval (safe : R -> R -> Prop) lo hi :
  (forall d v d' v', safe d v -> d' <= d - Rabs (v' - v) -> safe d' v') ->
  (forall v, lo <= v <= hi -> exists d, 0 < d /\ safe d v) -> exists d, 0 < d /\ forall v, lo <= v <= hi -> safe d v.
Proof.
  intros Hstable Hlocal. destruct (Rle_dec lo hi) as [Hle|]; [|exists 1; split; intros; lra].
  set (E := fun b => b <= hi /\ exists d, 0 < d /\ forall v, lo <= v <= b -> safe d v).
  assert (Elo : E lo).
  { destruct (Hlocal lo) as (d & ? & ?); [lra|]. split; [easy|]. exists d. split; [easy|]. intros v ?.
    now replace v with lo by lra. }
  destruct (completeness E) as (m & Hupper & Hleast); [exists hi; now intros b [] | eauto|].
  assert (Hm : lo <= m <= hi) by (split; [auto | apply Hleast; now intros b []]). destruct (Hlocal m Hm) as (d & Hd & Hsafe).
  assert (exists b, E b /\ m - d / 2 < b) as (b & (_ & d' & Hd' & Hbelow) & Hb).
  { apply NNPP. intros Hnone. enough (m <= m - d / 2) by lra. apply Hleast. intros b Hb. apply Rnot_lt_le. eauto. }
  assert (Hfurther : E (Rmin hi (m + d / 2))).
  { split; [apply Rmin_l|]. exists (Rmin d' (d / 2)). split; [cases; lra|]. intros v Hv. generalize (Rmin_r hi (m + d / 2)).
    intros.
    destruct (Rle_dec v b); [apply (Hstable d' v); [apply Hbelow; lra|] | apply (Hstable d m); [easy|]].
    - rewrite (Rminus_diag_eq v v), Rabs_R0 by easy. generalize (Rmin_l d' (d / 2)). lra.
    - enough (Rabs (v - m) <= d / 2) by (generalize (Rmin_r d' (d / 2)); lra). apply abs_le. lra. }
  replace (Rmin hi (m + d / 2)) with hi in Hfurther; [apply Hfurther|]. generalize (Hupper _ Hfurther). cases; lra.
Qed.

Section Miranda.
Context {I : Type}.
Notation vector := (I -> R).

Definition near d (x y : vector) := forall j, Rabs (y j - x j) <= d.
Definition in_box l (lo hi x : vector) := forall j, In j l -> lo j <= x j <= hi j.
Definition agree_outside l (x y : vector) := forall j, ~ In j l -> y j = x j.
Let update (x : vector) e v := fun j => if decide (j = e) then v else x j.

Lemma uniform_on_box (safe : R -> vector -> Prop) lo hi l : NoDup l ->
  (forall d x e d' y, safe d x -> near e x y -> 0 <= e -> d' <= d - e -> safe d' y) ->
  forall x0, (forall x, in_box l lo hi x -> agree_outside l x0 x -> exists d, 0 < d /\ safe d x) ->
  exists d, 0 < d /\ forall x, in_box l lo hi x -> agree_outside l x0 x -> safe d x.
Proof.
  intros Hl Hstable. induction Hl as [|e l He _ IH]; intros x0 Hlocal.
  { destruct (Hlocal x0) as (d & ? & ?); try easy. exists d. split; [easy|]. intros x _ E.
    replace x with x0; [easy|]. extensionality j. symmetry. now apply E. }
  destruct (uniform_on_interval (fun d v => forall x, in_box l lo hi x -> agree_outside l (update x0 e v) x ->
    safe d x) (lo e) (hi e))
    as (d & Hd & Hall).
  - intros d v d' v' H Hd x Hbox E.
    apply (Hstable d (update x e v) (Rabs (v' - v))); auto using Rabs_pos; [apply H|]; intros j;
      generalize (E j) (Hbox j); unfold update; destruct (decide (j = e)) as [->|]; try tauto.
    + intros -> _; [lra | easy].
    + rewrite Rminus_diag_eq, Rabs_R0 by easy. auto using Rabs_pos.
  - intros v Hv. apply IH. intros x Hbox E. apply Hlocal; intros j; generalize (E j) (Hbox j); unfold update; simpl;
      destruct (decide (j = e)) as [->|]; intuition (congruence || lra).
  - exists d. split; [easy|]. intros x Hbox E.
    apply (Hall (x e)); [apply Hbox; now left | intros j ?; apply Hbox; now right |].
    intros j Hj. unfold update. destruct (decide (j = e)); [congruence | apply E; intros []; auto].
Qed.

(** * Forms on a grid with N steps of the size h_j in the direction j. A cell is a corner and a list of directions. *)
Section Grid.
Context (h : vector) (N : nat) (Hh : forall j, 0 <= h j).

Let step c e (x : vector) := fun j => x j + (if decide (j = e) then c * h j else 0).
Notation next := (step 1).
Notation across := (step (INR N)).

Let commute c e c' e' x : step c e (step c' e' x) = step c' e' (step c e x).
Proof. extensionality j. unfold step. ring. Qed.

(** The exterior derivative: the signed sum of a form over the faces of a cell. *)
Fixpoint exterior (form : list I -> vector -> R) l x : R :=
  match l with [] => 0 | e :: l => form l (next e x) - form l x - exterior (fun l => form (e :: l)) l x end.

Lemma exterior_minus l : forall f g x, exterior (fun l x => f l x - g l x) l x = exterior f l x - exterior g l x.
Proof. induction l as [|e l IH]; intros; simpl; rewrite ?(IH (fun l => f (e :: l)) (fun l => g (e :: l))); ring. Qed.

Lemma exterior_next e l : forall f x, exterior (fun l x => f l (next e x)) l x = exterior f l (next e x).
Proof. induction l; intros; simpl; [easy|]. now rewrite commute, (IHl (fun l => f (a :: l))). Qed.

Lemma exterior_twice l : forall f x, exterior (exterior f) l x = 0.
Proof.
  induction l as [|e l IH]; intros; simpl; [easy|].
  rewrite (exterior_minus l (fun l x => f l (next e x) - f l x)), (exterior_minus l (fun l x => f l (next e x)) f),
    exterior_next, IH. ring.
Qed.

Fixpoint corner l (x y : vector) :=
  match l with [] => y = x | e :: l => exists z, corner l x z /\ (y = z \/ y = next e z) end.

Lemma corner_itself l x : corner l x x.
Proof. induction l; simpl; eauto. Qed.

Lemma corner_next e l x : forall y, corner l (next e x) y -> corner (e :: l) x y.
Proof.
  enough (H : forall y, corner l (next e x) y -> exists z, corner l x z /\ y = next e z)
    by (intros y (z & ? & ?)%H; simpl; eauto).
  induction l; simpl; [eauto|]. intros y (? & (z & ? & ->)%IHl & [-> | ->]); [|rewrite commute]; eauto 6.
Qed.

Lemma corner_bounds l x : NoDup l -> forall y, corner l x y -> agree_outside l x y /\ forall j, x j <= y j <= x j + h j.
Proof.
  induction 1 as [|e l He _ IH]; simpl; [intros y ->; split; [easy | intros j; generalize (Hh j); lra]|].
  intros y (z & [E B]%IH & [-> | ->]); split; intros j; generalize (E j) (B j) (Hh j); unfold step; simpl;
    destruct (decide (j = e)) as [->|]; intuition lra.
Qed.

Lemma exterior_local c l : forall f g x, (forall l' y, (forall z, corner l' y z -> corner l x z) -> f l' y = c * g l' y) ->
  exterior f l x = c * exterior g l x.
Proof.
  induction l as [|e l IH]; intros f g x H; simpl; [ring|]. rewrite (IH _ (fun l => g (e :: l))), !(H l); [ring | | |].
  - simpl. eauto.
  - apply corner_next.
  - intros l' y Hy. apply H. intros z (z' & ?%Hy & ?). simpl. eauto.
Qed.

Fixpoint over_grid l (f : vector -> R) x :=
  match l with [] => f x | e :: l => sum (seq 0 N) (fun k => over_grid l f (step (INR k) e x)) end.

Lemma grid_minus l f f' : forall x, over_grid l (fun y => f y - f' y) x = over_grid l f x - over_grid l f' x.
Proof. induction l; intros; simpl; [easy|]. termwise k. apply IHl. Qed.

Lemma grid_next e l f : forall x, over_grid l (fun y => f (next e y)) x = over_grid l f (next e x).
Proof. induction l; intros; simpl; [easy|]. termwise k. now rewrite commute. Qed.

Lemma grid_local c l f f' : NoDup l -> forall x,
  (forall y, agree_outside l x y -> (forall j, In j l -> x j <= y j <= x j + (INR N - 1) * h j) -> f y = c * f' y) ->
  over_grid l f x = c * over_grid l f' x.
Proof.
  induction 1 as [|e l He _ IH]; intros x H; simpl; [now apply H|]. rewrite <- sum_scale. apply sum_ext.
  intros k [_ Hk]%in_seq.
  apply le_INR in Hk. rewrite S_INR in Hk. simpl in Hk. apply IH. intros y E B.
  apply H; intros j; generalize (E j) (B j); unfold step; simpl; destruct (decide (j = e)) as [->|];
    try (intuition (congruence || lra)).
  intros -> _ _; [|easy]. generalize (Hh e) (pos_INR k). nra.
Qed.

Lemma stokes_step e l f x : over_grid (e :: l) (exterior f (e :: l)) x
  = over_grid l (f l) (across e x) - over_grid l (f l) x - over_grid (e :: l) (exterior (fun l => f (e :: l)) l) x.
Proof.
  assert (E : forall y, over_grid l (exterior f (e :: l)) y
                        = over_grid l (f l) (next e y) - over_grid l (f l) y - over_grid l
                          (exterior (fun l => f (e :: l)) l) y)
    by (intros; now rewrite <- grid_next, <- 2 grid_minus).
  cbn [over_grid]. rewrite (sum_ext _ _ _ (fun k _ => E _)), sum_minus. f_equal.
  generalize (over_grid l (f l)). intros F. clear - h. induction N as [|n IH].
  - simpl. replace (step 0 e x) with x; [ring|]. extensionality j. unfold step. destruct (decide _); ring.
  - rewrite seq_S, sum_app, IH, S_INR. simpl. replace (next e (step (INR n) e x)) with (step (INR n + 1) e x); [ring|].
    extensionality j. unfold step. destruct (decide _); ring.
Qed.

Context (g : I -> vector -> R).

Fixpoint wedge (is : list I) := match is with
  | [] => fun l _ => match l with [] => 1 | _ => 0 end
  | i :: is => exterior (fun l x => g i x * wedge is l x) end.

Lemma wedge_closed is l x : exterior (wedge is) l x = 0.
Proof.
  destruct is; [|apply exterior_twice]. destruct l as [|e l]; [easy|]. simpl.
  rewrite (exterior_local 0 l _ (fun _ _ => 0)); intros; ring.
Qed.

Lemma wedge_vanishes i c is : In i is -> forall l x, (forall z, corner l x z -> g i z = c) -> wedge is l x = 0.
Proof.
  induction is as [|j is IH]; [easy|]. intros [-> | Hi] l x H; simpl.
  - rewrite (exterior_local c l _ (wedge is)), wedge_closed; [ring|]. intros l' y Hy. rewrite H; auto using corner_itself.
  - rewrite (exterior_local 0 l _ (wedge is)); [ring|]. intros l' y Hy. rewrite IH; auto. ring.
Qed.

Context (lo : vector).
Let hi j := lo j + INR N * h j.
Let starts l (x : vector) := forall j, In j l -> x j = lo j.

Let still_starts {e l x} c : ~ In e l -> starts (e :: l) x -> starts l (step c e x).
Proof. intros He H j Hj. unfold step. rewrite H by now right. destruct (decide _); [congruence | ring]. Qed.

Let arrives {e l x} : starts (e :: l) x -> x e = lo e /\ across e x e = hi e.
Proof. intros H. unfold step, hi. rewrite H by now left. now destruct (decide _). Qed.

Lemma stokes_inside l : NoDup l -> forall f x, starts l x ->
  (forall j l' y, In j l -> ~ In j l' -> y j = lo j \/ y j = hi j -> f l' y = 0) -> over_grid l (exterior f l) x = 0.
Proof.
  induction 1 as [|e l He Hl IH]; intros f x Hx Hzero; [easy|]. destruct (arrives Hx).
  rewrite stokes_step, !(grid_local 0 l (f l) (fun _ => 0) Hl)
    by (intros y E _; rewrite (Hzero e); [ring | now left | easy | rewrite (E e He); auto]).
  simpl. rewrite (sum_ext _ _ (fun _ => 0)), sum_zero; [ring|]. intros k _. apply IH; [now apply still_starts|].
  intros j l' y Hj Hl'. apply Hzero; [now right | intros [-> | ?]; auto].
Qed.

Lemma degree_one l : NoDup l -> (forall j y, In j l -> (y j = lo j -> g j y = 0) /\ (y j = hi j -> g j y = 1)) ->
  forall x, starts l x -> over_grid l (wedge l l) x = 1.
Proof.
  induction 1 as [|e l He Hl IH]; intros Hg x Hx; [easy|]. destruct (arrives Hx). cbn [wedge].
  rewrite stokes_step, (grid_local 1 l _ (wedge l l) Hl), (grid_local 0 l _ (fun _ => 0) Hl x), IH; auto using in_cons.
  - simpl. rewrite (sum_ext _ _ (fun _ => 0)), sum_zero; [ring|]. intros k _. apply stokes_inside; auto.
    intros j l' y Hj Hl' Hy. rewrite (wedge_vanishes j (g j y) l Hj); [ring|]. intros z Hz.
    assert (E : z j = y j).
    { assert (Hnot : ~ In j (e :: l')) by (intros [-> | ?]; auto). revert z Hz Hnot. generalize (e :: l'). clear.
      induction l as [|e l IH]; simpl; [now intros z -> | intros z (z' & Hz & [-> | ->]) ?; [auto|]].
      unfold step. rewrite IH by auto. destruct (decide _); [exfalso; auto | ring]. }
    destruct (Hg j y (or_intror Hj)), (Hg j z (or_intror Hj)), Hy; intuition lra.
  - intros y E _. rewrite (proj1 (Hg e y (or_introl eq_refl))); [ring | now rewrite E].
  - intros y E _. rewrite (proj2 (Hg e y (or_introl eq_refl))); [ring | now rewrite E].
Qed.
End Grid.

Definition continuous_at (F : vector -> R) x :=
  forall eps, 0 < eps -> exists d, 0 < d /\ forall y, near d x y -> Rabs (F y - F x) < eps.

Lemma continuous_coordinate phi j x : continuity_pt phi (x j) -> continuous_at (fun y => phi (y j)) x.
Proof.
  intros H eps Heps. destruct (H eps Heps) as (r & Hr & Hnear). exists (r / 2). split; [lra|]. intros y Hy.
  destruct (Req_dec (x j) (y j)) as [<- | ?]; [rewrite Rminus_diag_eq, Rabs_R0; easy|].
  apply Hnear. split; [easy|]. generalize (Hy j). simpl. unfold R_dist. lra.
Qed.

Lemma continuous_pair (op : R -> R -> R) F F' x : (forall a b c e, Rabs (op a b - op c e) <= Rabs (a - c) + Rabs (b - e)) ->
  continuous_at F x -> continuous_at F' x -> continuous_at (fun y => op (F y) (F' y)) x.
Proof.
  intros Hop H H' eps Heps. destruct (H (eps / 2)) as (r & ? & Hr), (H' (eps / 2)) as (r' & ? & Hr'); try lra.
  exists (Rmin r r'). split; [cases; lra|]. intros y Hy. eapply Rle_lt_trans; [apply Hop|].
  generalize (Hr y (fun j => Rle_trans _ _ _ (Hy j) (Rmin_l _ _))) (Hr' y (fun j => Rle_trans _ _ _ (Hy j) (Rmin_r _ _))).
  lra.
Qed.

Lemma continuous_minus F F' x : continuous_at F x -> continuous_at F' x -> continuous_at (fun y => F y - F' y) x.
Proof. apply (continuous_pair Rminus). intros. cases; lra. Qed.

Lemma continuous_sum {A} (l : list A) F x : (forall a, continuous_at (fun y => F y a) x) ->
  continuous_at (fun y => sum l (F y)) x.
Proof.
  intros H. induction l as [|a l IH]; simpl; [exists 1; split; intros; cases; lra|].
  apply (continuous_pair Rplus); auto. intros. cases; lra.
Qed.

Theorem poincare_miranda l lo hi (F : I -> vector -> R) : NoDup l -> (forall j, In j l -> lo j < hi j) ->
  (forall j x, In j l -> continuous_at (F j) x) ->
  (forall j x, In j l -> in_box l lo hi x -> (x j = lo j -> F j x <= 0) /\ (x j = hi j -> 0 <= F j x)) ->
  exists x, in_box l lo hi x /\ forall j, In j l -> F j x = 0.
Proof.
  intros Hl Hwide Hcontinuous Hfaces. apply NNPP. intros Hnone.
  set (safe := fun d x => exists j, In j l /\ ((forall y, near d x y -> 0 < F j y) \/ (forall y, near d x y -> F j y < 0))).
  destruct (uniform_on_box safe lo hi l Hl) with (x0 := lo) as (r & Hr & Hsafe).
  { intros r x e r' y (j & Hj & H) Hy _ Hr. exists j. split; [easy|].
    assert (forall z, near r' y z -> near r x z) by (intros z Hz k; generalize (Hy k) (Hz k); rewrite !abs_le; lra).
    intuition. }
  { intros x Hx _. assert (exists j, In j l /\ F j x <> 0) as (j & Hj & Hsign).
    { apply NNPP. intros H. apply Hnone. exists x. split; [easy|]. intros j Hj. apply NNPP. eauto. }
    destruct (Hcontinuous j x Hj _ (Rabs_pos_lt _ Hsign)) as (r & Hr & H). exists r. split; [easy|]. exists j.
    split; [easy|].
    destruct (Rlt_dec 0 (F j x)); [left | right]; intros y Hy%H; cases; lra. }
  set (width := fun j => if decide (In j l) then hi j - lo j else 0).
  assert (Hwidth : forall j, 0 <= width j) by (intros j; unfold width; destruct (decide _) as [?%Hwide|]; lra).
  pose proof (sum_nonneg l width (fun j _ => Hwidth j)) as Htotal.
  assert (exists N, sum l width < INR N * r) as [N Hfine].
  { destruct (archimed (sum l width / r)) as [Hup _]. pose proof (div_nonneg _ _ Htotal Hr).
    exists (Z.to_nat (up (sum l width / r))).
    rewrite INR_IZR_INZ, Z2Nat.id by (apply le_IZR; lra). apply (Rmult_lt_compat_r r) in Hup; [|easy].
    replace (_ / r * r) with (sum l width) in Hup by (field; lra). lra. }
  assert (HN : 0 < INR N) by nra. set (h := fun j => width j / INR N).
  assert (Eh : forall j, INR N * h j = width j) by (intros; unfold h; field; lra).
  assert (Ehi : forall j, In j l -> lo j + INR N * h j = hi j)
    by (intros j ?; rewrite Eh; unfold width; destruct (decide _); [ring | easy]).
  assert (Hh : forall j, 0 <= h j <= r).
  { intros j. enough (width j <= sum l width) by (generalize (Eh j) (Hwidth j); split; nra).
    destruct (decide (In j l)); [now apply term_le_sum | unfold width at 1; now destruct (decide _)]. }
  set (g := fun j x => if Rle_dec (x j) (lo j) then 0 else if Rle_dec (hi j) (x j) then 1 else if Rlt_dec 0
    (F j x) then 1 else 0).
  apply R1_neq_R0. change R1 with 1. rewrite <- (degree_one h N (fun j => proj1 (Hh j)) g lo l Hl) with (x := lo); [| |easy].
  2: { intros j y Hj. rewrite Ehi by easy. generalize (Hwide j Hj). unfold g. repeat destruct (Rle_dec _ _); lra. }
  rewrite (grid_local h N (fun j => proj1 (Hh j)) 0 l _ (fun _ => 0) Hl); [apply Rmult_0_l|]. intros x E B.
  rewrite Rmult_0_l.
  assert (Hcell : forall z, corner h l x z -> in_box l lo hi z /\ near r x z).
  { intros z [_ Hz]%corner_bounds; try easy; [|apply Hh].
    split; intros j; [intros Hj; generalize (B j Hj) (Ehi j Hj) | rewrite abs_le];
      generalize (Hz j) (Hh j); lra. }
  destruct (Hsafe x (proj1 (Hcell x (corner_itself _ _ _))) E) as (j & Hj & [H | H]);
    [apply (wedge_vanishes h g j 1 l Hj) | apply (wedge_vanishes h g j 0 l Hj)]; intros z [Hbox Hz%H]%Hcell;
    generalize (Hfaces j z Hj Hbox) (Hbox j Hj); unfold g; repeat destruct (Rle_dec _ _); try destruct (Rlt_dec _ _); lra.
Qed.
End Miranda.
